#pragma once

#include <string>

namespace ballast {

/// The bytes of memory that this process can have: the machine's, or its container's if that is less.
[[nodiscard]] double memory_limit();

/// Hexadecimal digits from the system's secure generator, two for each of up to 256 bytes.
[[nodiscard]] std::string random_hex(std::size_t bytes);

/// The first line of a file that holds a token or password. Throws InvalidInput, naming `option`, if there is none.
[[nodiscard]] std::string read_secret(const std::string& option, const std::string& path);

/// A whole file. Throws InvalidInput, naming `option`, if it is empty or cannot be read.
[[nodiscard]] std::string read_file(const std::string& option, const std::string& path);

/// Whether HOST:PORT can only be reached from this machine.
[[nodiscard]] bool is_loopback(const std::string& address);

}  // namespace ballast
