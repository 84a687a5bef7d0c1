// The gate's checks of what a model's strategy decides.

#include <cmath>

#include "core/base/currency.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/evaluate/backtest.h"
#include "core/evaluate/comparison.h"
#include "core/evaluate/gate_checks.h"

namespace ballast::evaluate {
namespace {

using learn::kMonths;
using Paths = std::vector<BacktestPath>;

/// Buys plus sells a month. At 10 bp this costs 0.6% a year.
constexpr double kMostTraded = 0.5;
/// The effective number of assets, as a share of that without learning.
constexpr double kLeastDiversity = 0.3;
/// Two strategies that hold nearly the same can differ significantly in Sharpe ratio by less than this.
constexpr double kNegligibleSharpe = 0.05;

/// The paths of each strategy and then of 1/N, at the backtest's default cost. Throws Refused if a month fails.
std::vector<Paths> backtest(std::vector<std::string> strategies, const strategy::ModelHandle& model,
                            const HeldOut& held_out, const GateContext& context) {
  // Assets that were declared in some other text than a code need no rate, and that text cannot be asked for.
  BacktestRequest request{.strategies = std::move(strategies),
                          .from = month_end(held_out.dates.front(), -1) + Days(1),
                          .to = held_out.dates.back(),
                          .in_sample = true,
                          .keep_weights = true,
                          .currency = parse_price_unit(context.currency) ? context.currency : ""};
  for (const market::MarketView& view : held_out.portfolios) request.portfolios.push_back(view.names());
  const BacktestPlan plan = plan_backtest(std::move(request), context.history);
  if (plan.months() != kMonths) throw Refused("GATE_FAILED", "the prices hold only {} of the months", plan.months());
  const auto models = [&](Date) { return [&](const std::string&, const std::string&) { return model; }; };
  BacktestRun run = walk_forward(plan, {.models = models, .threads = context.threads});
  for (const Paths& paths : run.paths) {
    for (const BacktestPath& path : paths) {
      if (!path.failures.empty()) throw Refused("GATE_FAILED", "{}", path.failures.front().message);
    }
  }
  return std::move(run.paths);
}

Finding check_trading(const Paths& paths) {
  double traded = 0;
  for (const BacktestPath& path : paths) traded += path.traded.tail(kMonths - 1).mean();
  traded /= static_cast<double>(paths.size());
  return {traded <= kMostTraded, std::format("{} a month; at most {} passes", percent(traded), percent(kMostTraded))};
}

/// The mean effective number of assets, by weight or by share of the risk, whichever is more. Equal risks put most of
/// the money in the calmest fund, and equal weights most of the risk in the wildest, and neither is a fault. The risk
/// is the default estimator's, so that a model cannot vouch for itself.
double effective_assets(const Paths& paths, const HeldOut& held_out) {
  double sum = 0;
  for (std::size_t p = 0; p < paths.size(); ++p) {
    for (int month = 0; month < kMonths; ++month) {
      const Vector weights = paths[p].weights.row(month);
      sum += std::max(effective_number(weights),
                      effective_number(held_out.default_risks[p][month].risk_contributions(weights)));
    }
  }
  return sum / static_cast<double>(paths.size() * kMonths);
}

Finding check_concentration(const Paths& own, const Paths& unlearned, const HeldOut& held_out) {
  const double number = effective_assets(own, held_out);
  const double usual = effective_assets(unlearned, held_out);
  return {number >= kLeastDiversity * usual,
          std::format("{:.1f} effective assets by weight or risk, and {:.1f} without learning; at least {:.1f} passes",
                      number, usual, kLeastDiversity * usual)};
}

/// Passes unless the Sharpe ratio is significantly lower than the other's, and by more than a trifle.
Finding compare_returns(const Paths& own, const Paths& other, const char* name) {
  const auto returns = [](const Paths& paths) {
    RowMatrix rows(std::ssize(paths), kMonths);
    for (Index p = 0; p < rows.rows(); ++p) rows.row(p) = paths[p].returns;
    return rows;
  };
  const SharpeDifference gap = compare_sharpe(returns(own), returns(other));
  return {gap.upper >= 0 || gap.difference >= -kNegligibleSharpe,
          std::format("{:+.2f} ({:+.2f} to {:+.2f}) against {}", gap.difference, gap.lower, gap.upper, name)};
}

}  // namespace

void check_decisions(const strategy::ModelHandle& candidate, const strategy::ModelHandle* serving,
                     const HeldOut& held_out, const GateContext& context, GateVerdict& verdict) {
  const std::string without_learning = candidate.algorithm == learn::kNsrdmm ? "nsrdmm:risk=auto" : "equal-risk";
  std::vector<Paths> paths;
  add_check(verdict, "decisions", kTrainAgain, [&] {
    paths = backtest({candidate.algorithm, without_learning}, candidate, held_out, context);
    return Finding{true, std::format("all {} were made, and are compared with those of {}",
                                     held_out.portfolios.size() * kMonths, without_learning)};
  });
  if (paths.empty()) return;
  const Paths& own = paths[0];
  const Paths& unlearned = paths[1];
  const Paths& equal_weights = paths[2];
  add_check(verdict, "trading", "train again, with a higher cost_bps where that is a setting",
            [&] { return check_trading(own); });
  add_check(verdict, "concentration", "train again with fewer steps, or without cash-like assets",
            [&] { return check_concentration(own, unlearned, held_out); });
  // On stocks and bonds, most years favour equal weights or equal risks by a wide margin, whatever was learned.
  add_check(verdict, "net performance", kTrainAgain, [&] {
    const Finding weights = compare_returns(own, equal_weights, "1/N");
    const Finding risks = compare_returns(own, unlearned, without_learning.c_str());
    return Finding{weights.passed || risks.passed, std::format("Sharpe ratio {}, and {}", weights.text, risks.text)};
  });
  if (serving == nullptr) return;
  add_check(verdict, "net performance against the serving model", kKeepServingModel, [&] {
    const Finding finding = compare_returns(own, backtest({serving->algorithm}, *serving, held_out, context)[0], "it");
    return Finding{finding.passed, "Sharpe ratio " + finding.text};
  });
}

}  // namespace ballast::evaluate
