#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace ballast::files {

/// A file that appears whole or not at all. Opening it early shows whether it can be written.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const std::function<void(std::ostream&)>& contents);

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;  // Written first, and then renamed to path_.
};

/// Whether writing to one path would replace the file at the other, by whatever links or spellings, and whether or not
/// it exists yet. Devices and pipes are never replaced.
[[nodiscard]] bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace ballast::files
