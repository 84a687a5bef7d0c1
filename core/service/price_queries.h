#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/service/context.h"
#include "core/store/prices.h"

namespace ballast::service {

/// The GetPricesRequest message documents the defaults.
struct PriceQuery {
  std::vector<std::string> assets;
  std::optional<Date> from;
  std::optional<Date> to;
  std::optional<std::int64_t> revision;
  std::size_t first_series = 0;  ///< Where the page starts among the series asked for.
};

struct SeriesSlice {
  market::SeriesPtr series;
  std::span<const market::Row> rows;
};

struct PricePage {
  Quota::Reservation memory;  ///< For the reply that is made from the page.
  std::int64_t revision;
  std::vector<SeriesSlice> slices;
  std::optional<std::size_t> next_series;  ///< The `first_series` of the next page, if there is one.
};

/// Whole series, until the page has about a million prices. Throws NotFound for an unknown series or revision.
[[nodiscard]] PricePage get_prices(const Context& context, const PriceQuery& query);

struct AssetPage {
  std::int64_t revision;
  std::vector<market::SeriesPtr> series;
  std::string next_name;  ///< Empty on the last page.
};

/// Up to `count` series in the order of their names, from `first_name` on.
[[nodiscard]] AssetPage list_assets(const Context& context, const std::string& first_name, int count);

[[nodiscard]] std::vector<store::Revision> list_revisions(const Context& context, const store::Page& page);

}  // namespace ballast::service
