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

/// 0.124 as "12.4%", with up to four significant digits.
[[nodiscard]] std::string percent(double fraction);

/// The first `most` items and a count of the rest, as in "a, b, c and 4 more".
[[nodiscard]] std::string listed(const std::vector<std::string>& items, std::size_t most = 8);

/// `text` without the spaces, tabs and line breaks at its ends.
[[nodiscard]] std::string_view trim(std::string_view text);

/// Only ASCII letters are changed.
[[nodiscard]] std::string lowercase(std::string_view text);

/// The trimmed pieces between separators; none for an empty text.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// The finite number that is the whole of `text`.
[[nodiscard]] std::optional<double> to_number(std::string_view text);

/// Throws InvalidInput unless `name` is 1 to 128 bytes with no control character or space at either end.
void check_name(std::string_view field, std::string_view name);

/// The 64-bit FNV-1a hash. It detects accidents, not forgeries.
[[nodiscard]] std::uint64_t checksum(std::string_view bytes);

}  // namespace ballast
