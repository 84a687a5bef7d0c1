#pragma once

#include <string>
#include <string_view>

namespace ballast {

/// The bytes of memory that this process can have: the machine's, or its container's if that is less.
[[nodiscard]] double memory_limit();

/// Hexadecimal digits from the system's secure generator, two for each of up to 256 bytes.
[[nodiscard]] std::string random_hex(std::size_t bytes);

/// The contents of a file. Throws InvalidInput if it is empty or cannot be read. The message calls the file by
/// `description` and leaves out the path, in case a secret was given in the path's place.
[[nodiscard]] std::string read_file(const std::string& description, const std::string& path);

/// The token or password on the first line of `text`. Throws InvalidInput, naming `description`, unless it is 32 or
/// more printable ASCII characters without spaces.
[[nodiscard]] std::string parse_secret(const std::string& description, std::string_view text);

/// The token or password on the first line of a file. Throws as `read_file` and `parse_secret` do.
[[nodiscard]] std::string read_secret(const std::string& description, const std::string& path);

/// Whether HOST:PORT can only be reached from this machine.
[[nodiscard]] bool is_loopback(const std::string& address);

}  // namespace ballast
