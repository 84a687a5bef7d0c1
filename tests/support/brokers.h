#pragma once

#include <string>

#include "client/files/text_file.h"

namespace ballast::test {

/// The text of a file in tests/brokers. Those are made up, in the layouts that the brokers and funds write.
inline std::string broker_file(const std::string& name) {
  return files::read_text(BALLAST_BROKER_FILES "/" + name + ".csv");
}

}  // namespace ballast::test
