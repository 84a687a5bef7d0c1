#pragma once

#include "client/cli/command_line.h"

namespace ballast::cli {

[[nodiscard]] CommandEntry price_import_command();

}  // namespace ballast::cli
