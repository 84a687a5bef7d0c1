#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace ballast::files {

using Path = std::filesystem::path;

/// The most bytes that a file may have once it is decompressed.
inline constexpr std::size_t kMostFileBytes = std::size_t{512} << 20U;

/// A file's text without its byte-order mark: inflated if it is gzip, and as CSV if it is Parquet.
/// Throws InvalidInput or TooLarge, naming the file.
[[nodiscard]] std::string read_text(const Path& path);

/// Replaces each folder among `paths` by the tables in it, in order of name.
[[nodiscard]] std::vector<Path> expand_folders(const std::vector<std::string>& paths);

}  // namespace ballast::files
