#include "core/service/price_queries.h"

#include <algorithm>
#include <ranges>

#include "core/service/catalog.h"

namespace ballast::service {
namespace {

constexpr std::size_t kPageRows = 1'000'000;

/// An estimate of what the reply takes: a query that names only a few series cannot fill a page.
double reply_megabytes(const PriceQuery& query) {
  return !query.assets.empty() && query.assets.size() < 20 ? 4 : 64;
}

std::span<const market::Row> rows_between(const market::Series& series, std::optional<Date> from,
                                          std::optional<Date> to) {
  const std::size_t end = to ? series.count_until(*to) : series.rows().size();
  const std::size_t start = from ? series.count_until(*from - Days(1)) : 0;
  return series.rows().first(end).subspan(std::min(start, end));
}

}  // namespace

PricePage get_prices(const Context& context, const PriceQuery& query) {
  const auto prices =
      context.catalog.prices_at(query.revision ? *query.revision : context.catalog.current()->version.revision);
  PricePage page{context.megabytes.reserve(reply_megabytes(query)), prices->revision()};
  std::vector<market::SeriesPtr> wanted;
  wanted.reserve(query.assets.size());
  for (const std::string& name : query.assets) wanted.push_back(prices->get(name));
  if (wanted.empty()) std::ranges::copy(prices->series() | std::views::values, std::back_inserter(wanted));

  std::size_t next = query.first_series;
  for (std::size_t rows = 0; next < wanted.size() && rows < kPageRows; ++next) {
    page.slices.push_back({wanted[next], rows_between(*wanted[next], query.from, query.to)});
    rows += page.slices.back().rows.size();
  }
  if (next < wanted.size()) page.next_series = next;
  return page;
}

AssetPage list_assets(const Context& context, const std::string& first_name, int count) {
  const auto snapshot = context.catalog.current();
  const auto& all = snapshot->prices.series();
  AssetPage page{snapshot->version.revision};
  auto next = all.lower_bound(first_name);
  for (; next != all.end() && std::ssize(page.series) < count; ++next) page.series.push_back(next->second);
  if (next != all.end()) page.next_name = next->first;
  return page;
}

std::vector<store::Revision> list_revisions(const Context& context, const store::Page& page) {
  return context.database.autocommit([&](store::Session& session) { return store::list_revisions(session, page); });
}

}  // namespace ballast::service
