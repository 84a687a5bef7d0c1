#include "core/service/ids.h"

#include <algorithm>
#include <limits>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::service {

bool is_id(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::optional<std::int64_t> to_id(const std::string& text) {
  if (!is_id(text) || text.size() > std::numeric_limits<std::int64_t>::digits10) return std::nullopt;
  return std::stoll(text);
}

std::int64_t parse_id(const char* field, const std::string& text) {
  if (const auto id = to_id(text)) return *id;
  throw InvalidInput("INVALID_ARGUMENT", "{} is {}; it must be a whole number", field, quote(text));
}

}  // namespace ballast::service
