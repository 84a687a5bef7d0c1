#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Finds columns by their headings, however those are capitalised or punctuated.
namespace ballast::files {

/// A heading reduced to its lower-case letters and digits, without any part in brackets: "Adj. Close ($)" is
/// "adjclose".
[[nodiscard]] std::string heading_key(std::string_view heading);

/// The column whose heading has one of `keys`. An earlier key is preferred, and then an earlier column.
[[nodiscard]] std::optional<std::size_t> find_column(std::span<const std::string> headings,
                                                     std::initializer_list<std::string_view> keys);

/// The column that names each row's asset.
[[nodiscard]] std::optional<std::size_t> find_asset_column(std::span<const std::string> headings);

}  // namespace ballast::files
