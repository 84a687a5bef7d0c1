#include "core/evaluate/verdicts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/base/parallel.h"

namespace ballast::evaluate {
namespace {

/// Where no cash rate is known, a verdict must also hold at these. A Sharpe ratio is all but linear in the rate, so the
/// rates between them need no test.
constexpr std::array kOtherCashRates = {0.025, 0.05};

/// Under this annual volatility over cash, a portfolio is cash itself. Its Sharpe ratio then measures only a few basis
/// points of yield between two kinds of bill, and can be anything.
constexpr double kLeastVolatility = 0.005;

/// On the portfolios on which both ran, and as if cash had earned `added_rate` more a year.
Comparison compare(const std::vector<BacktestPath>& paths, const Yardstick& yardstick, const Vector& cash,
                   double added_rate) {
  if (paths.data() == &yardstick.path(0)) return {};
  const auto excess = [&](const BacktestPath& path) {
    return Vector(path.returns - cash - added_rate / 12 * path.invested);
  };
  RowMatrix own(std::ssize(paths), cash.size());
  RowMatrix other(std::ssize(paths), cash.size());
  Index count = 0;
  bool riskless = false;
  for (std::size_t p = 0; p < paths.size(); ++p) {
    if (paths[p].failed || yardstick.path(p).failed) continue;
    const Vector mine = excess(paths[p]);
    const Vector theirs = excess(yardstick.path(p));
    if (std::sqrt(12.0) * std::min(standard_deviation(mine), standard_deviation(theirs)) < kLeastVolatility) {
      riskless = true;
      continue;
    }
    own.row(count) = mine;
    other.row(count++) = theirs;
  }
  if (count == 0 || cash.size() < kFewestMonthsToCompare)
    return {.verdict = count == 0 && riskless ? Verdict::no_risk : Verdict::too_short};
  return {.gap = compare_sharpe(own.topRows(count), other.topRows(count)), .verdict = Verdict::indistinguishable};
}

std::vector<Comparison> compare_all(const Yardstick& yardstick, const Vector& cash, const BacktestRun& run,
                                    double added_rate, int threads) {
  std::vector<Comparison> all(run.paths.size());
  parallel_for(all.size(), threads,
               [&](std::size_t s) { all[s] = compare(run.paths[s], yardstick, cash, added_rate); });
  std::vector<Comparison*> tested;
  std::vector<double> p_values;
  for (Comparison& one : all) {
    if (one.verdict != Verdict::indistinguishable) continue;
    tested.push_back(&one);
    p_values.push_back(one.gap.p_value);
  }
  p_values = holm(p_values);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    tested[i]->corrected_p_value = p_values[i];
    if (p_values[i] <= 0.05) tested[i]->verdict = tested[i]->gap.difference > 0 ? Verdict::better : Verdict::worse;
  }
  return all;
}

bool is_decided(const Comparison& one) {
  return one.verdict == Verdict::better || one.verdict == Verdict::worse;
}

std::string in_words(const Comparison& one, const std::string& name) {
  std::string verdict = "cannot be told apart from " + name;
  switch (one.verdict) {
    case Verdict::baseline:
      return name + ", which the others are compared with";
    case Verdict::too_short:
      return verdict + ": a test needs 12 months on the same portfolios";
    case Verdict::no_risk:
      return "cannot be compared with " + name + ": one of them is all but cash, so its Sharpe ratio means nothing";
    case Verdict::depends_on_cash_rate:
      return std::format(
          "cannot be compared with {} without a cash rate: the verdict is not the same for every rate from 0 to 5%",
          name);
    case Verdict::better:
    case Verdict::worse:
      verdict = (one.verdict == Verdict::better ? "better than " : "worse than ") + name;
      break;
    case Verdict::indistinguishable:
      break;
  }
  const SharpeDifference& gap = one.gap;
  return std::format("{}: Sharpe ratio {:.3f} {} (95% interval {:+.3f} to {:+.3f}, corrected p = {:.3f})", verdict,
                     std::abs(gap.difference), gap.difference < 0 ? "lower" : "higher", gap.lower, gap.upper,
                     one.corrected_p_value);
}

}  // namespace

Vector cash_returns(const BacktestPlan& plan) {
  Vector growth = Vector::Ones(plan.months());
  for (Index month = 0; month < plan.months(); ++month) {
    for (std::size_t day = plan.bounds[month]; day < plan.bounds[month + 1]; ++day)
      growth[month] *= plan.cash_growth[day + 1];
  }
  return growth.array() - 1;
}

std::vector<Comparison> compare_with(const Yardstick& yardstick, const BacktestPlan& plan, const BacktestRun& run,
                                     int threads) {
  const Vector cash = cash_returns(plan);
  std::vector<Comparison> all = compare_all(yardstick, cash, run, 0, threads);
  for (const double rate : kOtherCashRates) {
    if (!plan.cash_series.empty() || std::ranges::none_of(all, is_decided)) break;
    const std::vector<Comparison> at_rate = compare_all(yardstick, cash, run, rate, threads);
    for (std::size_t s = 0; s < all.size(); ++s) {
      if (is_decided(all[s]) && at_rate[s].verdict != all[s].verdict) all[s].verdict = Verdict::depends_on_cash_rate;
    }
  }
  for (Comparison& one : all) one.summary = in_words(one, yardstick.name);
  return all;
}

}  // namespace ballast::evaluate
