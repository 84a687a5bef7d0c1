#include "client/files/headings.h"

#include <algorithm>
#include <vector>

#include "core/base/text.h"

namespace ballast::files {

std::string heading_key(std::string_view heading) {
  std::string key = lowercase(heading.substr(0, std::min(heading.find_first_of("([", 1), heading.size())));
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key;
}

std::optional<std::size_t> find_column(std::span<const std::string> headings,
                                       std::initializer_list<std::string_view> keys) {
  std::vector<std::string> heading_keys;
  for (const std::string& heading : headings) heading_keys.push_back(heading_key(heading));
  for (const std::string_view key : keys) {
    if (const auto found = std::ranges::find(heading_keys, key); found != heading_keys.end())
      return static_cast<std::size_t>(found - heading_keys.begin());
  }
  return std::nullopt;
}

std::optional<std::size_t> find_asset_column(std::span<const std::string> headings) {
  return find_column(headings, {"asset", "symbol", "ticker", "tickersymbol", "tic", "instrument", "securityid", "isin",
                                "code", "security", "stock", "fund", "name"});
}

}  // namespace ballast::files
