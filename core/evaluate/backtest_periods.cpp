// The calendar years and the crises for which a backtest gives returns.

#include <algorithm>
#include <array>

#include "core/evaluate/backtest_inputs.h"

namespace ballast::evaluate {
namespace {

using std::chrono::year;

struct Crisis {
  const char* name;
  Date peak;
  Date trough;
};

/// Each runs from a closing high of the S&P 500 to its low.
constexpr std::array kCrises = {
    Crisis{"Crash of 1987", year(1987) / 8 / 25, year(1987) / 12 / 4},
    Crisis{"Russia and LTCM", year(1998) / 7 / 17, year(1998) / 8 / 31},
    Crisis{"Dot-com crash", year(2000) / 3 / 24, year(2002) / 10 / 9},
    Crisis{"Financial crisis", year(2007) / 10 / 9, year(2009) / 3 / 9},
    Crisis{"Euro debt crisis", year(2011) / 4 / 29, year(2011) / 10 / 3},
    Crisis{"China and oil", year(2015) / 5 / 21, year(2016) / 2 / 11},
    Crisis{"Late 2018", year(2018) / 9 / 20, year(2018) / 12 / 24},
    Crisis{"Covid crash", year(2020) / 2 / 19, year(2020) / 3 / 23},
    Crisis{"Inflation and rates", year(2022) / 1 / 3, year(2022) / 10 / 12},
    Crisis{"Tariffs", year(2025) / 2 / 19, year(2025) / 4 / 8},
};

}  // namespace

void plan_periods(BacktestPlan& plan) {
  const std::vector<Date>& days = plan.days;
  const auto last_by = [&](Date date) -> std::size_t {
    return std::max<Index>(std::ranges::upper_bound(days, date) - days.begin() - 1, 0);
  };
  const auto year_of = [](Date date) { return std::chrono::year_month_day(date).year(); };
  for (year one = year_of(days.front()); one <= year_of(days.back()); ++one) {
    const Date end = one / 12 / 31;
    const std::size_t from = last_by(Date(one / 1 / 1) - Days(1));
    const std::size_t to = last_by(end);
    const bool ends_early = to + 1 == days.size() && last_completed_month(days[to]) < end;
    if (from < to)
      plan.periods.push_back({std::to_string(int{one}), from, to, false, year_of(days[from]) == one || ends_early});
  }
  for (const auto& [name, peak, trough] : kCrises) {
    // Where prices are sparse, the period widens to take in the whole fall.
    if (peak >= days.front() && trough <= days.back())
      plan.periods.push_back({name, last_by(peak), last_by(trough - Days(1)) + 1, true});
  }
}

}  // namespace ballast::evaluate
