#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/market/revisions.h"
#include "core/market/simulation.h"
#include "tests/support/expect.h"

namespace ballast::test {

/// Rows on consecutive weekdays.
inline std::vector<market::Row> weekdays(Date first, const std::vector<double>& prices) {
  std::vector<market::Row> rows;
  for (Date date = first; rows.size() < prices.size(); date += Days(1)) {
    if (std::chrono::weekday(date).iso_encoding() <= 5) rows.push_back({date, prices[rows.size()], NAN});
  }
  return rows;
}

/// Twelve simulated assets, SIM01 to SIM12, from 2016 to 2023.
inline const market::PriceHistory& small_market() {
  static const market::PriceHistory history = market::simulate({.assets = 12, .years = 8, .first_year = 2016}).history;
  return history;
}

inline std::vector<std::string> first_names(int count) {
  std::vector<std::string> names;
  for (int i = 1; i <= count; ++i) names.push_back(std::format("SIM{:02}", i));
  return names;
}

inline std::vector<market::Row> rows_of(const market::PriceHistory& history, std::string_view name) {
  const auto rows = history.get(name)->stored_rows();
  return {rows.begin(), rows.end()};
}

/// `history` with the series put in, as they are and unchecked.
inline market::PriceHistory with_series(const market::PriceHistory& history, const std::string& name,
                                        std::vector<market::Row> rows, market::Kind kind = market::Kind::asset) {
  return history.with(history.revision() + 1,
                      {{.info = {.id = history.last_id() + 1, .name = name, .kind = kind}, .rows = std::move(rows)}});
}

/// `history` after a real import.
inline market::PriceHistory imported(const market::PriceHistory& history, std::vector<market::SeriesToImport> series) {
  return history.with(history.revision() + 1,
                      market::plan_import(history, std::move(series), false, day("2030-01-01")).changes);
}

/// A copy in which `edit` has changed every row.
inline market::PriceHistory edited(const market::PriceHistory& history, const std::function<void(market::Row&)>& edit) {
  std::vector<market::Change> changes;
  for (const auto& [name, series] : history.series()) {
    changes.push_back({.info = series->info(), .rows = rows_of(history, name)});
    for (market::Row& row : changes.back().rows) edit(row);
  }
  return market::PriceHistory().with(1, std::move(changes));
}

inline Vector vector_of(const std::vector<double>& values) {
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

inline ::testing::AssertionResult near(const Matrix& actual, const Matrix& expected, double tolerance) {
  const bool close = actual.rows() == expected.rows() && actual.cols() == expected.cols() &&
                     ((actual - expected).array().abs() <= tolerance).all();
  if (close) return ::testing::AssertionSuccess();
  std::string text;
  for (Index i = 0; i < std::min<Index>({actual.size(), expected.size(), 20}); ++i)
    text += std::format("\n  {} against {}", actual.reshaped()[i], expected.reshaped()[i]);
  return ::testing::AssertionFailure() << text;
}

}  // namespace ballast::test
