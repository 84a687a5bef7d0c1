#pragma once

#include <string>
#include <vector>

#include "core/market/revisions.h"
#include "tests/support/markets.h"

namespace ballast::test {

/// The date of row `index` of `download`.
inline Date trading_day(std::size_t index) {
  return small_market().get("SIM01")->rows()[index].date;
}

/// The rows from `first` up to `last` of a simulated stock, times `scale`, as the series A.
inline market::SeriesToImport download(std::size_t first, std::size_t last, double scale = 1,
                                       const std::string& currency = "") {
  market::SeriesToImport series{.name = "A", .currency = currency};
  for (const market::Row& row : small_market().get("SIM01")->rows().subspan(first, last - first))
    series.rows.push_back({row.date, row.adjusted * scale, NAN});
  return series;
}

inline market::PriceHistory revised(const market::PriceHistory& history, std::vector<market::Change> changes) {
  return history.with(history.revision() + 1, std::move(changes));
}

inline market::PriceHistory replaced(const market::PriceHistory& history, const market::SeriesToImport& series) {
  return revised(history, market::plan_import(history, {series}, true, day("2030-01-01")).changes);
}

/// The history after one import of each.
inline market::PriceHistory after_imports(const std::vector<market::SeriesToImport>& downloads) {
  market::PriceHistory history;
  for (const market::SeriesToImport& series : downloads) history = imported(history, {series});
  return history;
}

inline std::vector<market::Alert> alerts_of(const market::PriceHistory& history, market::AlertKind kind,
                                            std::string_view name = "A") {
  std::vector<market::Alert> alerts = history.get(name)->info().alerts;
  std::erase_if(alerts, [&](const market::Alert& alert) { return alert.kind != kind; });
  return alerts;
}

inline Vector adjusted_closes(std::span<const market::Row> rows) {
  return Vector::NullaryExpr(std::ssize(rows), [&](Index i) { return rows[i].adjusted; });
}

/// Whether A has the adjusted closes of `expected`.
inline ::testing::AssertionResult stores(const market::PriceHistory& history, const market::SeriesToImport& expected) {
  return near(adjusted_closes(history.get("A")->rows()), adjusted_closes(expected.rows), 1e-8);
}

}  // namespace ballast::test
