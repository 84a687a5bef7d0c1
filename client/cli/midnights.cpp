#include "client/cli/midnights.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <regex>
#include <set>
#include <string>

#include "core/base/currency.h"
#include "core/base/date.h"

namespace ballast::cli {
namespace {

/// When a day starts in some currencies' time zone, in hours UTC.
struct Zone {
  std::string_view currencies;
  double winter;
  double summer;
};

constexpr std::array kZones = {Zone{"GBP", 0, 23},      Zone{"EUR CHF SEK NOK DKK PLN CZK HUF", 23, 22},
                               Zone{"EUR ILS", 22, 21}, Zone{"ZAR", 22, 22},
                               Zone{"TRY SAR", 21, 21}, Zone{"INR", 18.5, 18.5},
                               Zone{"THB IDR", 17, 17}, Zone{"HKD CNY SGD TWD MYR", 16, 16},
                               Zone{"JPY KRW", 15, 15}, Zone{"AUD", 14, 13},
                               Zone{"NZD", 12, 11}};

/// No exchange closes at these hours, so they are a midnight whatever the currency.
constexpr std::array kOnlyMidnights = {23.0, 18.5};

/// Exchanges hold a Saturday session a few times a year at most. More such days mean a last price of the evening.
constexpr double kMostSaturdays = 0.05;

/// Whether the timestamp names UTC, or is a Unix time.
bool is_in_utc(const std::string& cell) {
  static const std::regex kUtc(R"((Z|UTC|GMT|\+00(:?00)?|^\d{9,13})$)");
  return std::regex_search(cell, kUtc);
}

bool are_midnights(const std::set<double>& hours, std::string_view currency) {
  const bool telling = std::ranges::any_of(kOnlyMidnights, [&](double hour) { return hours.contains(hour); });
  return std::ranges::any_of(kZones, [&](const Zone& zone) {
    return (telling || (!currency.empty() && zone.currencies.find(currency) != std::string_view::npos)) &&
           std::ranges::all_of(hours, [&](double hour) { return hour == zone.winter || hour == zone.summer; });
  });
}

}  // namespace

bool move_midnights(const files::Table& table, const files::PriceFile& file, std::string_view declared_currency,
                    files::PriceSeries& series) {
  const auto is_timed = [&](std::uint32_t row) { return file.seconds[row] != 0; };
  const auto timed = std::ranges::find_if(series.rows, is_timed);
  if (timed == series.rows.end() || !is_in_utc(table.cells(*timed).at(file.date_column))) return false;
  std::set<double> hours;
  double saturdays = 0;
  for (std::size_t i = 0; i < series.rows.size(); ++i) {
    hours.insert(file.seconds[series.rows[i]] / 3600.0);
    if (is_timed(series.rows[i]) && std::chrono::weekday(Date(Days(series.days[i]))) == std::chrono::Friday)
      ++saturdays;
  }
  const auto unit = parse_price_unit(series.currency.empty() ? declared_currency : series.currency);
  if (!are_midnights(hours, unit ? std::string_view(unit->currency) : currency_of_suffix(series.asset)) ||
      (hours.size() == 1 && saturdays > kMostSaturdays * static_cast<double>(series.rows.size())))
    return false;
  for (std::size_t i = 0; i < series.rows.size(); ++i) series.days[i] += is_timed(series.rows[i]) ? 1 : 0;
  return true;
}

}  // namespace ballast::cli
