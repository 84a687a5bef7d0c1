#pragma once

#include "client/cli/command_line.h"

namespace ballast::cli {

[[nodiscard]] Entry price_import_command();

}  // namespace ballast::cli
