#include "client/report/csv_export.h"

#include <format>

#include "client/files/csv.h"

namespace ballast::report {
namespace {

/// Visits each month of each portfolio of each strategy, with the first two cells of its row.
template <class Visit>
void each_month(const v1::BacktestResult& result, const Visit& visit) {
  for (const v1::StrategyResult& strategy : result.results()) {
    for (int p = 0; p < strategy.portfolios_size(); ++p) {
      const std::string start = std::format("{},{}", files::csv_text(strategy.strategy()), p + 1);
      for (int month = 0; month < strategy.portfolios(p).monthly_returns_size(); ++month)
        visit(start, strategy.portfolios(p), result.portfolios(p), month);
    }
  }
}

}  // namespace

void write_returns(const v1::BacktestResult& result, std::ostream& out) {
  out << "strategy,portfolio,date,return,traded\n";
  each_month(result, [&](const std::string& start, const v1::StrategyResult& path, const v1::Portfolio&, int month) {
    out << std::format("{},{},{},{}\n", start, result.dates(month + 1), path.monthly_returns(month),
                       path.monthly_traded(month));
  });
}

void write_weights(const v1::BacktestResult& result, std::ostream& out) {
  out << "strategy,portfolio,date,asset,weight\n";
  each_month(result,
             [&](const std::string& start, const v1::StrategyResult& path, const v1::Portfolio& portfolio, int month) {
               for (int i = 0; i < portfolio.assets_size(); ++i) {
                 out << std::format("{},{},{},{}\n", start, result.dates(month), files::csv_text(portfolio.assets(i)),
                                    path.weights(month * portfolio.assets_size() + i));
               }
             });
}

}  // namespace ballast::report
