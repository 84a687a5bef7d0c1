#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ballast {

/// A user's text in quotes, clipped and without control characters, for a message or a log.
[[nodiscard]] std::string quote(std::string_view text);

/// `text` with each control character replaced by '?'.
[[nodiscard]] std::string printable(std::string_view text);

/// A JSON string, quotes included, that is also safe inside an HTML script element.
[[nodiscard]] std::string json_string(std::string_view text);

/// 0.124 as "12.4%", with up to four significant digits.
[[nodiscard]] std::string percent(double fraction);

/// "a, b, c and 4 more".
[[nodiscard]] std::string listed(const std::vector<std::string>& items, std::size_t most = 8);

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lowercase(std::string_view text);

/// The trimmed pieces between separators; none for an empty text.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// The finite number that is the whole of `text`.
[[nodiscard]] std::optional<double> to_number(std::string_view text);

/// Throws InvalidInput unless `name` is 1 to 128 bytes with no control character or space at either end.
void check_name(std::string_view field, std::string_view name);

/// FNV-1a. It detects accidents, not forgeries.
[[nodiscard]] std::uint64_t checksum(std::string_view bytes);

}  // namespace ballast
