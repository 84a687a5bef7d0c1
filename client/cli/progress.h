#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace ballast::cli {

/// Shows a job's progress on standard error: a bar on a terminal, and elsewhere a line for each tenth.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const std::string& stage, std::int64_t done, std::int64_t total);

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
  std::string stage_;
  std::int64_t tenth_ = -1;
};

}  // namespace ballast::cli
