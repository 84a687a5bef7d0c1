#include "client/report/score_tables.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "client/report/entries.h"

namespace ballast::report {
namespace {

constexpr Score kSharpe{"sharpe", "Sharpe ratio", "Return over cash for each unit of volatility; higher is better",
                        false, 3};
constexpr Score kReturn{"annual_return", "Return a year", "Compounded, after costs", true, 1};
constexpr Score kVolatility{"volatility", "Volatility",
                            "How widely the monthly returns varied, as a standard deviation a year", true, 1};
constexpr Score kDrawdown{"daily_max_drawdown", "Drawdown",
                          "The worst fall from a peak, on daily prices (or on weekly or monthly ones, if that is all "
                          "there is)",
                          true, 1};
constexpr Score kMonthEndFall{"max_drawdown", "Month-end fall",
                              "The worst fall between month ends; this result has no drawdown on daily prices", true,
                              1};
constexpr Score kAfterDelistings{"annual_return_after_delisting_losses", "Return with delisting losses",
                                 "The return a year if each holding that delisted had lost 30% on its last price", true,
                                 1};
constexpr Score kActiveReturn{"active_return", "Active return", "The return a year, less the yardstick's", true, 1};
constexpr Score kTrackingError{"tracking_error", "Tracking error",
                               "The volatility of the gap between its returns and the yardstick's", true, 1};
constexpr Score kInformationRatio{"information_ratio", "Information ratio",
                                  "That gap's mean a year for each unit of tracking error; higher is better", false, 2};
constexpr Score kBeta{"beta", "Beta", "How far it tended to move when the yardstick moved by 1", false, 2};
constexpr Score kSortino{
    "sortino", "Sortino ratio",
    "As the Sharpe ratio, but only months below cash count as risk; missing if a portfolio has none", false, 2};
constexpr Score kWorstMonths{"cvar", "Loss in worst months", "The mean loss in the worst 5% of months (CVaR)", true, 1};
constexpr Score kDailyVolatility{"daily_volatility", "Daily volatility",
                                 "The volatility a year, measured from daily returns", true, 1};
constexpr Score kForecastVolatility{"forecast_volatility", "Forecast volatility",
                                    "What the decisions expected the daily volatility to be", true, 1};
constexpr Score kTraded{"traded_per_month", "Traded a month", "Buys plus sells, as a share of the portfolio", true, 1};
constexpr Score kCosts{"cost_per_year", "Costs a year", "What that trading cost, as a share of the portfolio", true, 2};
constexpr Score kEffectiveAssets{"effective_assets", "Effective assets",
                                 "The number of equal holdings that would be as concentrated", false, 1};
constexpr Score kLogReturn{"log_return", "Log return", "The natural logarithm of the growth over the whole period",
                           false, 3};

struct ScoreGroup {
  std::string id;
  std::string title;
  std::vector<Score> scores;
};

std::vector<ScoreGroup> groups_of(const v1::BacktestResult& result) {
  const bool basic = has_only_basic_scores(result);
  const std::vector<Entry> entries = entries_of(result);
  std::vector<ScoreGroup> groups = {
      {"scores", "Return and risk", {kSharpe, kReturn, kVolatility, basic ? kMonthEndFall : kDrawdown}}};
  if (!basic && std::ranges::any_of(entries, [](const Entry& one) { return one.scores->delistings() > 0; }))
    groups.front().scores.push_back(kAfterDelistings);
  if (!basic && entries.size() > 1 && has_scores(*entries.front().scores)) {
    groups.push_back({"active",
                      "Against the yardstick, " + yardstick_name(result),
                      {kActiveReturn, kTrackingError, kInformationRatio, kBeta}});
  }
  groups.push_back(
      {"detail", "In more detail", {kLogReturn, kSortino, kWorstMonths, kDailyVolatility, kForecastVolatility}});
  groups.push_back({"trading", "Trading", {kTraded, kCosts, kEffectiveAssets}});
  return groups;
}

std::string cell(const Entry& entry, const Score& score) {
  const auto* field = v1::StrategyResult::descriptor()->FindFieldByName(score.field);
  const auto* reflection = v1::StrategyResult::GetReflection();
  // The benchmark makes no decisions, and so no forecasts.
  const bool is_unforecast = entry.index == kBenchmarkIndex && score.field == kForecastVolatility.field;
  if (is_unforecast || (field->has_presence() && !reflection->HasField(*entry.scores, field)))
    return std::string(kMissing);
  return format_figure(reflection->GetDouble(*entry.scores, field), score.percent, score.decimals);
}

/// Adds a row for each entry, with the cells that `cells_of` gives for it.
template <class CellsOf>
void add_rows(Table& table, const std::vector<Entry>& entries, const CellsOf& cells_of) {
  for (const Entry& entry : entries) {
    std::vector<std::string>& row = table.rows.emplace_back(1, entry.name);
    if (has_scores(*entry.scores)) row.append_range(cells_of(entry));
    row.resize(table.columns.size() + 1, has_scores(*entry.scores) ? std::string(kMissing) : "failed");
  }
}

Table group_table(const ScoreGroup& group, const std::vector<Entry>& entries) {
  Table table{.id = group.id, .title = group.title};
  for (const Score& score : group.scores)
    table.columns.push_back({std::string(score.heading), std::string(score.meaning)});
  add_rows(table, entries, [&](const Entry& entry) {
    return group.scores | std::views::transform([&entry](const Score& score) { return cell(entry, score); });
  });
  return table;
}

Table drawdown_table(const std::vector<Entry>& entries, bool several_portfolios) {
  Table table{"falls", "When the drawdown came", {{"Drawdown"}, {"Peak"}, {"Trough"}, {"Regained"}}};
  if (several_portfolios) {
    table.title = "The deepest drawdown of any one portfolio";
    table.columns.front().heading = "Deepest drawdown";
    table.columns.push_back({"Portfolio"});
  }
  add_rows(table, entries, [](const Entry& entry) -> std::vector<std::string> {
    const v1::Drawdown& fall = entry.scores->worst_drawdown();
    if (!entry.scores->has_worst_drawdown()) return {"none"};
    return {format_figure(fall.depth(), true, 1), fall.peak_date(), fall.trough_date(),
            fall.recovery_date().empty() ? "not yet" : fall.recovery_date(), std::to_string(fall.portfolio())};
  });
  return table;
}

/// The crises, or else the calendar years.
Table period_table(const v1::BacktestResult& result, const std::vector<Entry>& entries, bool crises) {
  Table table{.id = crises ? "crises" : "years", .title = crises ? "Return in each crisis" : "Return in each year"};
  std::vector<int> chosen;
  for (int i = 0; i < result.periods_size(); ++i) {
    const v1::Period& period = result.periods(i);
    if (period.crisis() != crises) continue;
    chosen.push_back(i);
    table.columns.push_back(
        {period.name() + (period.partial() ? " (part)" : ""),
         crises || period.partial() ? std::format("From {} to {}", period.from_date(), period.to_date()) : ""});
  }
  add_rows(table, entries, [&](const Entry& entry) {
    const auto& returns = entry.scores->period_returns();
    return chosen | std::views::transform(
                        [&returns](int i) { return format_figure(i < returns.size() ? returns[i] : NAN, true, 1); });
  });
  return table;
}

}  // namespace

std::vector<Score> scores_of(const v1::BacktestResult& result) {
  std::vector<Score> scores;
  for (const ScoreGroup& group : groups_of(result)) scores.append_range(group.scores);
  return scores;
}

std::vector<Table> score_tables(const v1::BacktestResult& result) {
  const std::vector<Entry> entries = entries_of(result);
  std::vector<Table> tables;
  for (const ScoreGroup& group : groups_of(result)) tables.push_back(group_table(group, entries));
  if (has_only_basic_scores(result)) return tables;
  // These come before the last two groups, which fewer readers need.
  tables.insert(tables.end() - 2, {drawdown_table(entries, result.portfolios_size() > 1),
                                   period_table(result, entries, false), period_table(result, entries, true)});
  std::erase_if(tables, [](const Table& table) { return table.columns.empty(); });
  return tables;
}

std::string format_figure(double value, bool percent, int decimals) {
  if (!std::isfinite(value)) return std::string(kMissing);
  std::string text = std::format("{:.{}f}", percent ? 100 * value : value, decimals);
  if (text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos) text.erase(0, 1);
  return percent ? text + "%" : text;
}

}  // namespace ballast::report
