#pragma once

#include <string>

namespace ballast::server {

/// The version, commit, compiler and processor kind: what must be the same for a replay to be exact.
[[nodiscard]] const std::string& build_description();

}  // namespace ballast::server
