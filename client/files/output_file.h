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

}  // namespace ballast::files
