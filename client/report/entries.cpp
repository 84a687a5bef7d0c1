#include "client/report/entries.h"

#include <algorithm>

namespace ballast::report {

std::vector<Entry> entries_of(const v1::BacktestResult& result) {
  std::vector<Entry> entries;
  if (result.has_benchmark())
    entries.push_back({"Benchmark", &result.benchmark(), &result.benchmark().against_benchmark(), kBenchmarkIndex});
  for (int index = 0; index < result.results_size(); ++index) {
    const v1::StrategyResult& strategy = result.results(index);
    std::string name = is_equal_weight(strategy) ? "1/N" : strategy.strategy();
    if (strategy.in_sample()) name += " (in sample)";
    const bool is_yardstick = is_equal_weight(strategy) && !result.has_benchmark();
    const v1::Comparison& comparison =
        result.has_benchmark() ? strategy.against_benchmark() : strategy.against_equal_weight();
    entries.insert(is_yardstick ? entries.begin() : entries.end(), {std::move(name), &strategy, &comparison, index});
  }
  return entries;
}

std::string yardstick_name(const v1::BacktestResult& result) {
  return result.has_benchmark() ? "the benchmark" : "1/N";
}

bool is_equal_weight(const v1::StrategyResult& strategy) {
  return strategy.against_equal_weight().verdict() == v1::VERDICT_BASELINE;
}

bool has_scores(const v1::StrategyResult& strategy) {
  return strategy.failed_portfolios() < std::max(1, strategy.portfolios_size());
}

bool has_only_basic_scores(const v1::BacktestResult& result) {
  // Any later result has at least one calendar year.
  return result.periods().empty();
}

}  // namespace ballast::report
