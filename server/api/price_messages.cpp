#include "server/api/price_messages.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/market/quality.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

constexpr std::int64_t kMostRows = 50'000'000;
constexpr std::size_t kMostSeries = 100'000;

v1::Asset describe(const market::SeriesInfo& info, Date first, Date last, const std::vector<market::Alert>& alerts) {
  v1::Asset asset;
  asset.set_asset(info.name);
  asset.set_indicator(info.kind == market::Kind::indicator);
  asset.set_frequency(to_string(info.frequency));
  asset.set_currency(info.currency);
  asset.set_price_only(info.price_only);
  asset.set_first_date(to_string(first));
  asset.set_last_date(to_string(last));
  for (const market::Alert& alert : alerts) {
    const bool spike = alert.kind == market::AlertKind::spike;
    v1::PriceAlert& message = *asset.add_alerts();
    message.set_asset(info.name);
    message.set_date(to_string(alert.date));
    message.set_kind(alert.kind == market::AlertKind::flat ? "flat" : spike ? "spike" : "jump");
    message.set_state(alert.accepted ? "accepted" : spike ? "set aside" : "held");
    message.set_finding(market::describe(alert));
  }
  return asset;
}

}  // namespace

void ImportCollector::add(const v1::PriceSeries& piece) {
  const int count = piece.epoch_days_size();
  if (piece.adjusted_closes_size() != count || (piece.closes_size() != 0 && piece.closes_size() != count)) {
    throw InvalidInput("INVALID_PRICE", "{} has {} dates, {} adjusted closes and {} closes; they must match",
                       quote(piece.asset()), count, piece.adjusted_closes_size(), piece.closes_size());
  }
  rows_ += count;
  if (rows_ > kMostRows || series_.size() >= kMostSeries) {
    throw TooLarge("IMPORT_TOO_LARGE", "an import may hold {} prices of {} series; send it in parts", kMostRows,
                   kMostSeries);
  }
  const market::SeriesToImport described{piece.asset(),
                                         piece.indicator() ? market::Kind::indicator : market::Kind::asset,
                                         piece.currency(), if_set(piece.has_price_only(), piece.price_only())};
  market::SeriesToImport& series = series_.try_emplace(piece.asset(), described).first->second;
  if (series.kind != described.kind || series.currency != described.currency ||
      series.price_only != described.price_only) {
    throw InvalidInput("INVALID_PRICE", "the pieces of {} differ in kind, currency or dividends; import them apart",
                       quote(piece.asset()));
  }
  if (series.rows.empty()) series.rows.reserve(count);
  for (int i = 0; i < count; ++i) {
    series.rows.push_back(
        {Date(Days(piece.epoch_days(i))), piece.adjusted_closes(i), piece.closes().empty() ? NAN : piece.closes(i)});
  }
}

std::vector<market::SeriesToImport> ImportCollector::take() {
  std::vector<market::SeriesToImport> all;
  all.reserve(series_.size());
  for (auto& [name, series] : series_) all.push_back(std::move(series));
  return all;
}

v1::ImportPricesResponse to_message(const market::ImportPlan& plan) {
  v1::ImportPricesResponse reply;
  for (const market::ImportSummary& imported : plan.series) {
    v1::ImportedSeries& series = *reply.add_series();
    *series.mutable_asset() = describe(imported.info, imported.first, imported.last, imported.new_alerts);
    series.mutable_asset()->set_rows(imported.added + imported.corrected + imported.unchanged);
    series.set_rows_added(imported.added);
    series.set_rows_corrected(imported.corrected);
    series.set_rescaled_by(imported.rescaled);
    reply.set_rows_added(reply.rows_added() + imported.added);
    reply.set_rows_corrected(reply.rows_corrected() + imported.corrected);
    reply.set_rows_unchanged(reply.rows_unchanged() + imported.unchanged);
  }
  return reply;
}

v1::Asset to_message(const market::Series& series) {
  v1::Asset asset =
      describe(series.info(), series.rows().front().date, series.rows().back().date, series.info().alerts);
  asset.set_rows(static_cast<int>(series.rows().size()));
  return asset;
}

v1::PriceSeries to_message(const market::SeriesInfo& info, std::span<const market::Row> rows) {
  v1::PriceSeries series;
  series.set_asset(info.name);
  series.set_indicator(info.kind == market::Kind::indicator);
  series.set_currency(info.currency);
  series.set_price_only(info.price_only);
  const bool has_closes = std::ranges::any_of(rows, [](const market::Row& row) { return !std::isnan(row.close); });
  for (const market::Row& row : rows) {
    series.add_epoch_days(day_number(row.date));
    series.add_adjusted_closes(row.adjusted);
    if (has_closes) series.add_closes(row.close);
  }
  return series;
}

}  // namespace ballast::server
