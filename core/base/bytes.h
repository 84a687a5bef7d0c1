#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/errors.h"

namespace ballast {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

/// The memory of a contiguous range of numbers.
template <std::ranges::contiguous_range Range>
[[nodiscard]] std::string_view as_text(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

/// The inverse of `as_text`. Throws Corrupt if the bytes are not a whole number of values.
template <class T>
[[nodiscard]] std::vector<T> from_bytes(std::string_view bytes) {
  if (bytes.size() % sizeof(T) != 0) throw Corrupt("CORRUPT_DATA", "a stored array is cut short");
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

}  // namespace ballast
