#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "core/base/errors.h"
#include "core/service/ids.h"
#include "core/store/database.h"

// The `page_size`, `page_token` and `next_page_token` of the calls that list.
namespace ballast::server {

inline constexpr int kLargestPage = 1000;

[[nodiscard]] inline int page_size(int asked) {
  if (asked < 0) throw InvalidInput("INVALID_ARGUMENT", "page_size is {}; it must not be negative", asked);
  return asked == 0 ? store::Page().size : std::min(asked, kLargestPage);
}

template <class Request>
[[nodiscard]] store::Page page_of(const Request& request) {
  store::Page page{.size = page_size(request.page_size())};
  if (!request.page_token().empty()) page.before = service::parse_id("page_token", request.page_token());
  return page;
}

/// The `key` of the last entry if the page is full, and otherwise empty.
template <class Entries, class Key>
[[nodiscard]] std::string next_page_token(const store::Page& page, const Entries& entries, Key key) {
  return std::ssize(entries) == page.size ? std::to_string(std::invoke(key, entries.back())) : std::string();
}

}  // namespace ballast::server
