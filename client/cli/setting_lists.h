#pragma once

#include <string>

namespace ballast::cli {

/// Every algorithm and its settings, as `ballast train --help` ends.
[[nodiscard]] std::string algorithm_settings_help();

}  // namespace ballast::cli
