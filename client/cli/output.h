#pragma once

#include <string>
#include <vector>

#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include "client/cli/command_line.h"

namespace ballast::cli {

/// With --json, prints the reply and returns true.
bool printed_as_json(const Globals& globals, const google::protobuf::Message& reply);

/// Reads a JSON file into `message`. An unknown key is refused.
void read_json(const std::string& path, google::protobuf::Message& message);

using Rows = std::vector<std::vector<std::string>>;

/// Prints aligned columns under the first row, with numbers to the right.
void print_table(const Rows& rows);

/// Prints one line to standard output; or to standard error, for what is not the command's result.
void say(std::string_view line);
void remark(std::string_view line);

[[nodiscard]] std::string as_percent(double fraction, int decimals = 1);
[[nodiscard]] std::string as_fixed(double value, int decimals = 2);
/// Without an exponent or trailing zeros.
[[nodiscard]] std::string as_plain(double value);
[[nodiscard]] std::string as_time(const google::protobuf::Timestamp& time);

}  // namespace ballast::cli
