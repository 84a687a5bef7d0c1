#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ballast::service {

/// Whether `text` is all digits. Such a text is read as an id, and so cannot be a model's name.
[[nodiscard]] bool is_id(const std::string& text);

/// The id that `text` spells, if it spells one.
[[nodiscard]] std::optional<std::int64_t> to_id(const std::string& text);

/// Throws InvalidInput, naming the field, unless `text` spells an id.
[[nodiscard]] std::int64_t parse_id(const char* field, const std::string& text);

}  // namespace ballast::service
