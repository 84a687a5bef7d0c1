#include "client/cli/backtest_output.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "client/cli/hints.h"
#include "client/cli/output.h"
#include "client/cli/terminal_layout.h"
#include "client/report/narrative.h"
#include "client/report/score_tables.h"

namespace ballast::cli {
namespace {

void print_title(std::string_view title) {
  print_line("");
  print_line(title);
  print_line(std::string(title.size(), '-'));
}

void print_conclusion(const v1::BacktestResult& result) {
  const report::Conclusion conclusion = report::conclusion_of(result);
  print_wrapped(conclusion.headline + ".");
  print_wrapped(conclusion.detail);
  if (result.simulated()) print_line(report::kSimulatedWarning);
  print_line("");
  print_wrapped(report::terms_of(result));
  if (result.has_benchmark()) print_wrapped("Benchmark: " + result.benchmark_name() + ".");
  if (result.portfolios_size() > 1) print_line("Figures are means over the portfolios.");
}

void print_scores(const report::Table& table) {
  print_title(table.title);
  Rows rows = {{""}};
  rows.front().append_range(table.columns | std::views::transform(&report::Column::heading));
  rows.append_range(table.rows);
  print_fitted_table(rows);
}

void print_legend(const std::vector<report::Table>& tables) {
  constexpr std::size_t kIndent = 4;
  print_title("Legend");
  print_wrapped("1/N: The same weight in every asset", kIndent);
  bool any_missing = false;
  for (const report::Table& table : tables) {
    for (const auto& [heading, meaning] : table.columns) {
      if (!meaning.empty()) print_wrapped(std::format("{}: {}", heading, meaning), kIndent);
    }
    any_missing = any_missing || std::ranges::contains(table.rows | std::views::join, report::kMissing);
  }
  if (any_missing)
    print_line(std::format("{}: There is no such figure, as for a ratio with no denominator", report::kMissing));
}

/// Verdicts, cautions and notes each keep to one line, so that they can be searched for and their commands copied.
void print_verdicts(const v1::BacktestResult& result) {
  const std::vector<report::Entry> entries = report::entries_of(result);
  if (entries.size() > 1) print_title("Could it be luck?");
  for (const report::Entry& entry : entries | std::views::drop(1))
    print_line(entry.name + ": " + entry.comparison->summary());
  const std::vector<std::string> cautions = report::cautions_of(result);
  if (!cautions.empty() || !result.notes().empty()) print_line("");
  for (const std::string& caution : cautions) print_line(caution);
  print_notes(result.notes());
}

}  // namespace

v1::BacktestResult with_hints(v1::BacktestResult result) {
  for (v1::StrategyResult& strategy : *result.mutable_results()) {
    for (v1::MonthFailure& failure : *strategy.mutable_failures()) {
      failure.set_message(
          with_hint(failure.message(), failure.reason(), {failure.fields().begin(), failure.fields().end()}));
    }
  }
  for (std::string& note : *result.mutable_notes()) note = note_with_hint(note);
  return result;
}

void print(const v1::BacktestResult& result) {
  print_conclusion(result);
  const std::vector<report::Table> tables = report::score_tables(result);
  for (const report::Table& table : tables) print_scores(table);
  print_legend(tables);
  print_verdicts(with_hints(result));
}

}  // namespace ballast::cli
