#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/market/history.h"

namespace ballast::market {

/// An exchange rate as it was known on some day.
struct Fixing {
  double rate = NAN;  ///< NaN if there was none.
  Date date;          ///< Of the oldest stored rate behind it.
};

/// How old a rate may be beside prices of this frequency: `max_age_days`, and a period more if weekly or monthly.
[[nodiscard]] Days rate_age_limit(Frequency frequency, int max_age_days);

/// The units of one currency that one unit of another buys. It comes from the stored pair, from its inverse, or from a
/// cross through other currencies. Each day uses the shortest of these routes whose rates are all fresh, and no rate
/// that is dated after that day.
class ExchangeRate {
 public:
  ExchangeRate(const PriceHistory& history, std::string from, std::string to);

  /// One fixing for each calendar day from `first` to `last`.
  [[nodiscard]] std::vector<Fixing> between(Date first, Date last, Days max_age) const;

  /// Throws Refused, with the fields `pair` and `date`, if the rate is missing or stale on that day, and also if it is
  /// quarantined.
  [[nodiscard]] Fixing on(Date date, Days max_age) const;

  /// The first and last dates of any stored rate that it may use. The first is the later if there is none.
  [[nodiscard]] std::pair<Date, Date> stored_dates() const;

 private:
  struct Leg {
    SeriesPtr series;
    bool inverse;
  };
  using Route = std::vector<Leg>;

  void extend(const std::vector<SeriesPtr>& stored, Route& route, std::string_view reached, std::size_t legs);
  static void fill(const Route& route, Date first, Days max_age, std::vector<Fixing>& fixings);

  std::string from_;
  std::string to_;
  std::vector<Route> routes_;  // The shortest first, and then by name.
};

}  // namespace ballast::market
