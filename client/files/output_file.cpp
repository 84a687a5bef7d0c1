#include "client/files/output_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include <unistd.h>

#include "core/base/errors.h"

namespace ballast::files {

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)), draft_(path_) {
  std::error_code unknown;
  // A device or a pipe is written directly.
  if (std::filesystem::is_other(std::filesystem::status(path_, unknown))) return;
  // What a link points to is replaced, and not the link.
  if (const auto linked = std::filesystem::canonical(path_, unknown); !unknown) draft_ = path_ = linked;
  draft_ += std::format(".{}.part", getpid());
  if (std::filesystem::is_directory(path_, unknown) || !std::ofstream(draft_)) {
    throw InvalidInput("UNWRITABLE_FILE", "cannot write {}; is it a folder, or in one that is missing or read-only?",
                       path_.string());
  }
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (draft_ != path_) std::filesystem::remove(draft_, ignored);
}

void OutputFile::write(const std::function<void(std::ostream&)>& contents) {
  std::ofstream stream(draft_);
  contents(stream);
  stream.close();
  if (!stream) throw InvalidInput("UNWRITABLE_FILE", "cannot write {}: {}", path_.string(), std::strerror(errno));
  if (draft_ != path_) std::filesystem::rename(draft_, path_);
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  if (fs::exists(one, unknown)) return fs::is_regular_file(one, unknown) && fs::equivalent(one, other, unknown);
  const fs::path resolved = fs::weakly_canonical(fs::absolute(one), unknown);
  return !unknown && resolved == fs::weakly_canonical(fs::absolute(other), unknown);
}

}  // namespace ballast::files
