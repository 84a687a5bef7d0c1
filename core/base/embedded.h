#pragma once

#include <map>
#include <string_view>

namespace ballast {

/// Files that the build put into the program, by name. `ballast_embed` in cmake/Targets.cmake makes their functions.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

[[nodiscard]] EmbeddedFiles migration_files();
[[nodiscard]] EmbeddedFiles report_files();

}  // namespace ballast
