#include "core/market/exchange_rate.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/market/quality.h"

namespace ballast::market {
namespace {

constexpr std::size_t kCodeLength = 3;
/// Three legs join two sources that each quote against a currency of their own, as in GBP, EUR, USD, TWD.
constexpr std::size_t kMostLegs = 3;
/// No rate is this old.
constexpr Days kAnyAge{1'000'000};

}  // namespace

Days rate_age_limit(Frequency frequency, int max_age_days) {
  if (frequency == Frequency::daily) return Days(max_age_days);
  return Days(max_age_days + (frequency == Frequency::weekly ? 6 : 30));
}

ExchangeRate::ExchangeRate(const PriceHistory& history, std::string from, std::string to)
    : from_(std::move(from)), to_(std::move(to)) {
  std::vector<SeriesPtr> stored;
  for (const auto& [name, series] : history.series()) {
    if (series->info().kind == Kind::exchange_rate && name.size() == 2 * kCodeLength) stored.push_back(series);
  }
  Route route;
  // The longest routes can be many, so they are sought only where there is no other.
  for (std::size_t legs = 1; legs < kMostLegs || (legs == kMostLegs && routes_.empty()); ++legs)
    extend(stored, route, from_, legs);
}

void ExchangeRate::extend(const std::vector<SeriesPtr>& stored, Route& route, std::string_view reached,
                          std::size_t legs) {
  for (const SeriesPtr& series : stored) {
    const std::string_view name = series->name();
    const bool inverse = name.ends_with(reached);
    if (reached.size() != kCodeLength || !(inverse || name.starts_with(reached))) continue;
    const std::string_view next = name.substr(inverse ? 0 : kCodeLength, kCodeLength);
    if (next == from_ || (next == to_) != (route.size() + 1 == legs)) continue;
    route.push_back({series, inverse});
    next == to_ ? routes_.push_back(route) : extend(stored, route, next, legs);
    route.pop_back();
  }
}

/// Sets the fixings that have no rate yet, on the days when every leg of the route is fresh.
void ExchangeRate::fill(const Route& route, Date first, Days max_age, std::vector<Fixing>& fixings) {
  std::vector<std::size_t> known;
  for (const Leg& leg : route) known.push_back(leg.series->count_until(first));
  for (std::size_t day = 0; day < fixings.size(); ++day) {
    if (!std::isnan(fixings[day].rate)) continue;
    const Date date = first + Days(day);
    Fixing fixing{1, date};
    for (std::size_t k = 0; k < route.size(); ++k) {
      const std::span<const Row> rows = route[k].series->rows();
      while (known[k] < rows.size() && rows[known[k]].date <= date) ++known[k];
      const Row row = known[k] > 0 ? rows[known[k] - 1] : Row{date, NAN};
      fixing.rate = route[k].inverse ? fixing.rate / row.adjusted : fixing.rate * row.adjusted;
      fixing.date = std::min(fixing.date, row.date);
    }
    if (date - fixing.date <= max_age) fixings[day] = fixing;
  }
}

std::vector<Fixing> ExchangeRate::between(Date first, Date last, Days max_age) const {
  std::vector<Fixing> fixings(last < first ? 0 : (last - first).count() + 1);
  for (const Route& route : routes_) fill(route, first, max_age, fixings);
  return fixings;
}

Fixing ExchangeRate::on(Date date, Days max_age) const {
  std::vector<Fixing> fixing(1);
  for (const Route& route : routes_) {
    fill(route, date, max_age, fixing);
    if (std::isnan(fixing.front().rate)) continue;
    for (const Leg& leg : route) require_not_quarantined(*leg.series, date);
    return fixing.front();
  }
  const std::string pair = from_ + to_;
  const std::string day = ballast::to_string(date);
  const Fixing old = between(date, date, kAnyAge).front();
  if (std::isnan(old.rate)) {
    throw Refused("NO_EXCHANGE_RATE",
                  "there is no exchange rate from {} to {} on or before {}; import {}, or the rates of both against a "
                  "third currency",
                  printable(from_), to_, day, printable(pair))
        .with("pair", pair)
        .with("date", day);
  }
  throw Refused("STALE_EXCHANGE_RATE",
                "the last exchange rate from {} to {} ({}) on or before {} is from {}, more than {} days earlier; "
                "import newer rates",
                from_, to_, pair, day, ballast::to_string(old.date), max_age.count())
      .with("pair", pair)
      .with("date", ballast::to_string(old.date));
}

std::pair<Date, Date> ExchangeRate::stored_dates() const {
  Date first = Date::max();
  Date last = Date::min();
  for (const Route& route : routes_) {
    for (const Leg& leg : route) {
      first = std::min(first, leg.series->rows().front().date);
      last = std::max(last, leg.series->rows().back().date);
    }
  }
  return {first, last};
}

}  // namespace ballast::market
