#include "client/report/narrative.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <span>

#include "client/report/score_tables.h"
#include "core/base/text.h"
#include "core/settings/strategies.h"

namespace ballast::report {
namespace {

/// Scores this close differ only by rounding, as those of a target and of the same weights as the benchmark do.
constexpr double kTie = 1e-9;

std::string counted(int count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string times(int count) {
  return count == 1 ? "once" : counted(count, "time");
}

std::string in_sentence(const Entry& entry) {
  return entry.index == kBenchmarkIndex ? "the benchmark" : entry.name;
}

std::string as_subject(const Entry& entry) {
  return entry.index == kBenchmarkIndex ? "The benchmark" : entry.name;
}

/// The first of the entries with the highest score, or null if `score_of` gives NaN for all.
template <class ScoreOf>
const Entry* highest(std::span<const Entry> entries, const ScoreOf& score_of) {
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (!has_scores(*entry.scores) || std::isnan(score_of(entry))) continue;
    if (best == nullptr || score_of(entry) > score_of(*best) + kTie) best = &entry;
  }
  return best;
}

double sharpe_of(const Entry& entry) {
  return entry.scores->has_sharpe() ? entry.scores->sharpe() : NAN;
}

double return_of(const Entry& entry) {
  return entry.scores->annual_return();
}

/// Whether `best`'s lead over `rival` could be luck. One of the two is the yardstick, and `verdict` is the other's.
std::string on_luck(v1::Verdict verdict, bool best_is_yardstick, const std::string& rival) {
  if (verdict == (best_is_yardstick ? v1::VERDICT_WORSE : v1::VERDICT_BETTER))
    return std::format("and its lead over {} is unlikely to be luck", rival);
  switch (verdict) {
    case v1::VERDICT_BETTER:
    case v1::VERDICT_WORSE:
      return std::format("but it trailed {} on the portfolios that both could run", rival);
    case v1::VERDICT_TOO_SHORT:
      return "but there is too little history to tell that from luck";
    case v1::VERDICT_DEPENDS_ON_CASH_RATE:
      return std::format("but whether its lead over {} could be luck depends on what cash earned", rival);
    case v1::VERDICT_NO_RISK:
      return std::format("but it cannot be tested against {}, since one of them took no risk", rival);
    default:
      return std::format("but its lead over {} could be luck", rival);
  }
}

std::string headline(std::span<const Entry> entries, const Entry* best) {
  const Entry& yardstick = entries.front();
  if (entries.size() == 1) return yardstick.name + " alone was tested, so there is nothing to compare";
  if (best == nullptr) return "Nothing here has a Sharpe ratio, so nothing can be ranked";
  if (best != &yardstick) {
    return std::format("{} did best, {}", best->name,
                       on_luck(best->comparison->verdict(), false, in_sentence(yardstick)));
  }
  const Entry* second = highest(entries.subspan(1), sharpe_of);
  if (second == nullptr) return as_subject(yardstick) + " alone has a Sharpe ratio, so there is nothing to compare";
  if (sharpe_of(*second) > sharpe_of(yardstick) - kTie)
    return std::format("{} and {} did equally well", as_subject(yardstick), second->name);
  return std::format("{} did best, {}", as_subject(yardstick),
                     on_luck(second->comparison->verdict(), true, second->name));
}

/// "hrp and 1/N did reliably better than the benchmark. ", or nothing if no entry has that verdict.
std::string those_with(v1::Verdict verdict, std::span<const Entry> entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    if (entry.comparison->verdict() == verdict) names.push_back(entry.name);
  }
  if (names.empty()) return "";
  std::string subject = std::format("{} strategies", names.size());
  if (names.size() <= 2) subject = names.size() == 1 ? names[0] : names[0] + " and " + names[1];
  return std::format("{} did reliably {} than {}. ", subject, verdict == v1::VERDICT_BETTER ? "better" : "worse",
                     in_sentence(entries.front()));
}

std::string detail(std::span<const Entry> entries, const Entry* best) {
  if (entries.size() == 1) return "";
  const Entry& yardstick = entries.front();
  std::string text;
  if (best != nullptr) {
    text = "Best means the highest Sharpe ratio, or return for the risk taken: " +
           format_figure(sharpe_of(*best), false, 3);
    if (best != &yardstick && !std::isnan(sharpe_of(yardstick)))
      text += std::format(", against {} for {}", format_figure(sharpe_of(yardstick), false, 3), in_sentence(yardstick));
    text += ". ";
  }
  if (const Entry* richest = highest(entries, return_of); richest != nullptr)
    text += std::format("{} had the highest return, {} a year. ", as_subject(*richest),
                        format_figure(return_of(*richest), true, 1));
  const std::string better = those_with(v1::VERDICT_BETTER, entries);
  text += better.empty() ? std::format("No strategy was shown to be better than {}. ", in_sentence(yardstick)) : better;
  return std::string(trim(text + those_with(v1::VERDICT_WORSE, entries)));
}

std::string schedule_of(const v1::BacktestResult& result) {
  if (result.weekly()) return "every week";
  return result.every_months() > 1 ? std::format("every {} months", result.every_months()) : "every month";
}

std::string failures_of(const v1::StrategyResult& strategy) {
  std::vector<std::string> kinds;
  if (strategy.failed_months() > 0)
    kinds.push_back(counted(strategy.failed_months(), "failed decision") + " kept the old holdings");
  if (strategy.failed_portfolios() > 0)
    kinds.push_back(counted(strategy.failed_portfolios(), "portfolio") +
                    " could not start, which the scores leave out");
  const v1::MonthFailure& first = strategy.failures(0);
  return std::format("{}. Portfolio {} on {}: {}", listed(kinds), first.portfolio(), first.date(), first.message());
}

/// Strategies that failed alike, as all do on a bad price, share one caution.
std::vector<std::string> failure_cautions(std::span<const Entry> entries) {
  std::map<std::string, std::vector<std::string>> names_by_failure;
  for (const Entry& entry : entries) {
    if (!entry.scores->failures().empty()) names_by_failure[failures_of(*entry.scores)].push_back(entry.name);
  }
  std::vector<std::string> cautions;
  cautions.reserve(names_by_failure.size());
  for (const auto& [failure, names] : names_by_failure)
    cautions.push_back(std::format("{}: {}", listed(names, names.size()), failure));
  return cautions;
}

}  // namespace

Conclusion conclusion_of(const v1::BacktestResult& result) {
  const std::vector<Entry> entries = entries_of(result);
  const Entry* best = highest(entries, sharpe_of);
  return {headline(entries, best), detail(entries, best)};
}

std::string terms_of(const v1::BacktestResult& result) {
  const auto [fewest, most] =
      std::ranges::minmax(result.portfolios() | std::views::transform(&v1::Portfolio::assets_size));
  std::string text = std::format("{} of {}{}, over {} from {} to {}", counted(result.portfolios_size(), "portfolio"),
                                 fewest < most ? std::format("{} to ", fewest) : "", counted(most, "asset"),
                                 counted(result.dates_size() - 1, "month"), result.dates(0), *result.dates().rbegin());
  if (!result.currency().empty()) text += ", in " + result.currency();
  if (result.value() > 0) text += std::format(", as an account of {:.0f}", result.value());
  text += std::format(". Decided {} and traded {}, at a cost of {:g} bp. ", schedule_of(result),
                      result.lag_days() == 0 ? "at once" : counted(result.lag_days(), "trading day") + " later",
                      result.cost_bps());
  return text + (result.cash_series().empty() ? "Cash earns nothing." : "Cash earns " + result.cash_series() + ".");
}

std::string describe(const v1::BacktestResult& result, const Entry& entry) {
  if (entry.index == kBenchmarkIndex) return result.benchmark_name();
  const std::string& strategy = entry.scores->strategy();
  const std::string name = lowercase(trim(std::string_view(strategy).substr(0, strategy.find(':'))));
  const auto found = std::ranges::find(strategy_declarations(), name, &Configurable::name);
  return found == strategy_declarations().end() ? "A strategy that this client does not know"
                                                : std::string(found->summary);
}

std::vector<std::string> cautions_of(const v1::BacktestResult& result) {
  const std::vector<Entry> entries = entries_of(result);
  std::vector<std::string> cautions = failure_cautions(entries);
  int late_listings = 0;
  int delistings = 0;
  int halts = 0;
  for (const Entry& entry : entries) {
    const v1::StrategyResult& strategy = *entry.scores;
    if (strategy.in_sample())
      cautions.push_back(strategy.strategy() +
                         " is IN SAMPLE: its model had seen some of these prices, which flatters it.");
    late_listings = std::max(late_listings, strategy.late_listings());
    delistings = std::max(delistings, strategy.delistings());
    halts = std::max(halts, strategy.halts());
  }
  if (late_listings > 0) {
    cautions.push_back(
        std::format("An asset joined a portfolio late, once it had enough history, {}.", times(late_listings)));
  }
  if (delistings > 0) {
    cautions.push_back(std::format("An asset delisted and was sold at its last price {}, which flatters a failure.",
                                   times(delistings)));
  }
  if (halts > 0)
    cautions.push_back(std::format("A halted asset was frozen, and could not be traded, {}.", times(halts)));
  return cautions;
}

}  // namespace ballast::report
