#include "client/report/csv_export.h"

#include <format>

#include "client/files/csv.h"

namespace ballast::report {
namespace {

void write_returns_of(const v1::BacktestResult& result, const v1::StrategyResult& strategy, std::string_view name,
                      std::ostream& out) {
  const std::string cell = files::csv_text(name);
  for (int p = 0; p < strategy.portfolios_size(); ++p) {
    const v1::StrategyResult& path = strategy.portfolios(p);
    for (int month = 0; month < path.monthly_returns_size(); ++month) {
      out << std::format("{},{},{},{},{}\n", cell, p + 1, result.dates(month + 1), path.monthly_returns(month),
                         month < path.monthly_traded_size() ? path.monthly_traded(month) : 0.0);
    }
  }
}

}  // namespace

void write_returns(const v1::BacktestResult& result, std::ostream& out) {
  out << "strategy,portfolio,date,return,traded\n";
  for (const v1::StrategyResult& strategy : result.results())
    write_returns_of(result, strategy, strategy.strategy(), out);
  write_returns_of(result, result.benchmark(), "benchmark", out);
}

void write_weights(const v1::BacktestResult& result, std::ostream& out) {
  out << "strategy,portfolio,date,asset,weight\n";
  for (const v1::StrategyResult& strategy : result.results()) {
    const std::string cell = files::csv_text(strategy.strategy());
    for (int p = 0; p < strategy.portfolios_size(); ++p) {
      const auto& assets = result.portfolios(p).assets();
      const auto& weights = strategy.portfolios(p).weights();
      for (int i = 0; i < weights.size(); ++i) {
        out << std::format("{},{},{},{},{}\n", cell, p + 1, result.dates(i / assets.size()),
                           files::csv_text(assets[i % assets.size()]), weights[i]);
      }
    }
  }
}

}  // namespace ballast::report
