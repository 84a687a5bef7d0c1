#include "core/base/system.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <arpa/inet.h>
#include <sys/random.h>
#include <unistd.h>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast {

double memory_limit() {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(file) >> bytes) limit = std::min(limit, bytes);
  }
  return limit;
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> drawn(bytes);
  if (getrandom(drawn.data(), bytes, 0) != std::ssize(drawn))
    throw InternalError("NO_ENTROPY", "the system gave no random bytes");
  std::string hex;
  for (const unsigned char byte : drawn) std::format_to(std::back_inserter(hex), "{:02x}", byte);
  return hex;
}

std::string read_file(const std::string& description, const std::string& path) {
  std::ostringstream contents;
  if (!(contents << std::ifstream(path).rdbuf()))
    throw InvalidInput("INVALID_FILE", "{} is missing, empty or closed to this user", description);
  return std::move(contents).str();
}

std::string parse_secret(const std::string& description, std::string_view text) {
  std::string secret(trim(text.substr(0, text.find_first_of("\r\n"))));
  if (secret.size() < 32 || !std::ranges::all_of(secret, [](char c) { return c > ' ' && c <= '~'; })) {
    throw InvalidInput(
        "INVALID_FILE",
        "{} must start with a line of 32 or more characters without spaces, such as 64 random hexadecimal digits",
        description);
  }
  return secret;
}

std::string read_secret(const std::string& description, const std::string& path) {
  return parse_secret(description, read_file(description, path));
}

bool is_loopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr parsed{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &parsed) == 1 && ntohl(parsed.s_addr) >> 24U == 127);
}

}  // namespace ballast
