#pragma once

#include <string>

#include <google/protobuf/message.h>

namespace ballast::cli {

/// Reads a JSON file into `message`. Throws InvalidInput if it is malformed, or has a key that is unknown or given
/// twice.
void read_json(const std::string& path, google::protobuf::Message& message);

}  // namespace ballast::cli
