#include "client/files/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib-ng.h>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// Reads and closes `descriptor`. zlib passes through whatever is not gzip.
std::string inflate_all(int descriptor, const Path& path) {
  constexpr std::uint32_t kChunk = 1U << 20U;
  const std::unique_ptr<gzFile_s, decltype(&zng_gzclose)> file(zng_gzdopen(descriptor, "rb"), zng_gzclose);
  std::string text;
  text.reserve(kMostFileBytes + kChunk);  // This takes address space only; pages are touched as they fill.
  while (true) {
    const std::size_t size = text.size();
    text.resize(size + kChunk);
    const int count = zng_gzread(file.get(), &text[size], kChunk);
    int status = Z_OK;
    zng_gzerror(file.get(), &status);
    if (status == Z_ERRNO)
      throw InvalidInput("UNREADABLE_FILE", "cannot read {}: {}", path.string(), std::strerror(errno));
    if (status != Z_OK) throw InvalidInput("UNREADABLE_FILE", "{} is a damaged or incomplete gzip file", path.string());
    text.resize(size + count);
    if (count == 0) return text;
    if (text.size() > kMostFileBytes)
      throw TooLarge("FILE_TOO_LARGE", "{} has more than {} MiB of text; split it", path.string(),
                     kMostFileBytes >> 20U);
  }
}

std::string parquet_as_csv(const Path& path) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("ballast-parquet");
  std::string argument = path;
  std::array<int, 2> ends{};
  pid_t child = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::array<char*, 3> arguments = {program.data(), argument.data(), nullptr};
  const bool started = pipe2(ends.data(), O_CLOEXEC) == 0 &&
                       posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                       posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  if (!started) throw InternalError("NO_PARQUET_READER", "cannot run {}, which reads Parquet", program);
  close(ends[1]);
  std::string text = inflate_all(ends[0], path);
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw InvalidInput("UNREADABLE_FILE", "{} cannot be read as a Parquet table", path.string());
  return text;
}

}  // namespace

std::string read_text(const Path& path) {
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); !unknown && size > kMostFileBytes) {
    throw TooLarge("FILE_TOO_LARGE", "{} is larger than {} MiB; split it", path.string(), kMostFileBytes >> 20U);
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InvalidInput("UNREADABLE_FILE", "cannot open {}: {}", path.string(), std::strerror(errno));
  std::string text = inflate_all(descriptor, path);
  if (text.starts_with("PAR1")) return parquet_as_csv(path);
  if (text.starts_with("PK\3\4") || text.starts_with("\xd0\xcf\x11\xe0")) {
    throw InvalidInput("UNREADABLE_FILE", "{} is a spreadsheet or a zip archive; save it as CSV", path.string());
  }
  if (text.find('\0') != std::string::npos)
    throw InvalidInput("UNREADABLE_FILE", "{} is not UTF-8 text; save it as CSV UTF-8", path.string());
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

std::vector<Path> expand_folders(const std::vector<std::string>& paths) {
  std::vector<Path> files;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    const std::size_t before = files.size();
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      const std::string kind = lowercase(entry.path().extension().string());
      const bool table =
          kind == ".csv" || kind == ".tsv" || kind == ".txt" || kind == ".gz" || kind == ".parquet" || kind == ".xlsx";
      if (table && entry.is_regular_file() && !entry.path().filename().string().starts_with('.'))
        files.push_back(entry.path());
    }
    if (files.size() == before)
      throw InvalidInput("INVALID_FILE", "the folder {} has no csv, tsv, txt, gz or parquet file", path);
    std::sort(files.begin() + static_cast<std::ptrdiff_t>(before), files.end());
  }
  return files;
}

}  // namespace ballast::files
