// risk PRICES FROM TO FORECASTER...: forecasts at each month end, and prints what some portfolios were expected to do
// in the next month and what they did, which bench/risk.py sums up.
//
// Each line of the input is a universe and then the subsets of it that are to track 1/N, as A,B,C;A,B;B,C.

#include <algorithm>
#include <chrono>
#include <iostream>

#include "core/allocate/minimise.h"
#include "core/base/text.h"
#include "core/forecast/estimators.h"
#include "tests/support/price_file.h"

namespace {

using namespace ballast;

/// The fully invested, long-only weights in the `allowed` assets that are nearest to `goal` in tracking error.
Vector nearest_long(const forecast::RiskModel& risk, const std::vector<std::string>& names,
                    const std::vector<std::string>& allowed, const Vector& goal) {
  mandate::Mandate limits;
  for (const std::string& name : names) {
    if (std::ranges::count(allowed, name) == 0) limits.assets.push_back({name, 0.0, 0.0});
  }
  const mandate::CompiledMandate compiled = mandate::compile(limits, names);
  const Vector cash = Vector::Zero(risk.size());
  return allocate::minimise({compiled, cash, risk}, {1, -risk.times(goal)}, cash);
}

std::vector<std::pair<const char*, Vector>> portfolios(const forecast::RiskModel& risk,
                                                       const std::vector<std::string>& names,
                                                       const std::vector<std::string>& lists) {
  const Vector equal = Vector::Constant(risk.size(), 1 / static_cast<double>(risk.size()));
  const Vector free = risk.solve(equal, 1e-10 * risk.variances());
  std::vector<std::pair<const char*, Vector>> chosen{
      {"1/N", equal}, {"with shorts", free / free.sum()}, {"long-only", nearest_long(risk, names, names, 0 * equal)}};
  for (std::size_t k = 1; k < lists.size(); ++k)
    chosen.emplace_back("tracking", nearest_long(risk, names, split(lists[k], ','), equal) - equal);
  return chosen;
}

void score(const market::PriceHistory& history, const std::vector<std::string>& arguments, const std::string& line,
           int number) {
  const std::vector<std::string> lists = split(line, ';');
  std::vector<std::string> names = split(lists.front(), ',');
  std::ranges::sort(names);
  const Date from = parse_date("FROM", arguments[2]);
  const Date to = parse_date("TO", arguments[3]);
  const market::MarketView whole(history.assets(names), to, from);
  for (Date date = month_end(from); month_end(date, 1) <= to; date = month_end(date, 1)) {
    const market::MarketView later = whole.at(month_end(date, 1));
    const RowMatrix days = later.returns_since(date).values.array().exp() - 1;
    for (std::size_t k = 4; k < arguments.size(); ++k) {
      const auto start = std::chrono::steady_clock::now();
      const forecast::RiskModel risk = forecast::estimator(arguments[k])->forecast(whole.at(date)).risk;
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      for (const auto& [name, weights] : portfolios(risk, names, lists)) {
        std::cout << std::format("{},{},{},{},{},{},{},{},{}\n", arguments[k], number, to_string(date), name,
                                 12 * risk.variance(weights), 252 * (days * weights).array().square().mean(),
                                 days.rows(), 12 * std::pow(later.growth_since(date).dot(weights), 2), taken.count());
      }
    }
  }
}

/// Prints the seconds that a view of every asset and its forecast take together.
void time_forecast(const market::PriceHistory& history, Date as_of, const std::string& forecaster) {
  const std::vector<market::SeriesPtr> assets = history.all_assets(market::Frequency::daily);
  for (const std::size_t count : {assets.size() / 4, assets.size() / 2, assets.size()}) {
    for (int repeat = 0; repeat < 5; ++repeat) {
      const auto start = std::chrono::steady_clock::now();
      const market::MarketView view({assets.begin(), assets.begin() + static_cast<Index>(count)}, as_of);
      const forecast::RiskModel risk = forecast::estimator(forecaster)->forecast(view).risk;
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      std::cout << std::format("{},{},{}\n", count, risk.factors() != nullptr, taken.count());
    }
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  const market::PriceHistory history = test::read_price_file(arguments.at(1));
  if (arguments.at(2) == "time") {
    time_forecast(history, parse_date("TO", arguments.at(3)), arguments.at(4));
    return 0;
  }
  std::cout << "forecaster,universe,date,portfolio,forecast,daily,days,monthly,seconds\n";
  int number = 0;
  for (std::string line; std::getline(std::cin, line);) score(history, arguments, line, number++);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
