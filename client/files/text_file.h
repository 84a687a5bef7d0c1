#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

namespace ballast::files {

using Path = std::filesystem::path;

/// The most that a file may hold once it is decompressed.
inline constexpr std::size_t kMostFileBytes = std::size_t{512} << 20U;

/// A file's text without its byte-order mark: inflated if it is gzip, and as CSV if it is Parquet.
/// Throws InvalidInput or TooLarge, naming the file.
[[nodiscard]] std::string read_text(const Path& path);

/// A file that appears whole or not at all. Opening it early shows whether it can be written.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const std::function<void(std::ostream&)>& contents);

 private:
  Path path_;
  Path draft_;
};

/// A CSV cell that a spreadsheet shows as this text and never runs as a formula.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace ballast::files
