#include "server/api/price_messages.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/base/text.h"
#include "core/market/quality.h"
#include "core/service/ids.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

v1::Asset asset_message(const market::SeriesInfo& info, Date first, Date last, int rows,
                        const std::vector<market::Alert>& alerts) {
  v1::Asset asset;
  asset.set_asset(info.name);
  asset.set_indicator(info.kind == market::Kind::indicator);
  asset.set_frequency(to_string(info.frequency));
  asset.set_currency(info.currency);
  asset.set_price_only(info.price_only);
  asset.set_first_date(to_string(first));
  asset.set_last_date(to_string(last));
  asset.set_rows(rows);
  for (const market::Alert& alert : alerts) {
    const bool spike = alert.kind == market::AlertKind::spike;
    v1::PriceAlert& message = *asset.add_alerts();
    message.set_asset(info.name);
    message.set_date(to_string(alert.date));
    message.set_kind(alert.kind == market::AlertKind::flat ? "flat" : spike ? "spike" : "jump");
    message.set_state(alert.accepted ? "accepted" : spike ? "set aside" : "held");  // The API's word for quarantined.
    message.set_finding(market::describe(alert));
  }
  return asset;
}

v1::PriceSeries series_message(const service::SeriesSlice& slice) {
  const market::SeriesInfo& info = slice.series->info();
  v1::PriceSeries series;
  series.set_asset(info.name);
  series.set_indicator(info.kind == market::Kind::indicator);
  series.set_currency(info.currency);
  series.set_price_only(info.price_only);
  const bool has_closes =
      std::ranges::any_of(slice.rows, [](const market::Row& row) { return !std::isnan(row.close); });
  for (const market::Row& row : slice.rows) {
    series.add_epoch_days(day_number(row.date));
    series.add_adjusted_closes(row.adjusted);
    if (has_closes) series.add_closes(row.close);
  }
  return series;
}

}  // namespace

market::SeriesToImport from_message(const v1::PriceSeries& piece) {
  const int count = piece.epoch_days_size();
  if (piece.adjusted_closes_size() != count || (piece.closes_size() != 0 && piece.closes_size() != count)) {
    throw InvalidInput("INVALID_PRICE", "{} has {} dates, {} adjusted closes and {} closes; they must match",
                       quote(piece.asset()), count, piece.adjusted_closes_size(), piece.closes_size())
        .with("asset", piece.asset());
  }
  market::SeriesToImport series{piece.asset(), piece.indicator() ? market::Kind::indicator : market::Kind::asset,
                                piece.currency(), if_set(piece.has_price_only(), piece.price_only())};
  series.rows.reserve(count);
  for (int i = 0; i < count; ++i) {
    series.rows.push_back(
        {Date(Days(piece.epoch_days(i))), piece.adjusted_closes(i), piece.closes().empty() ? NAN : piece.closes(i)});
  }
  return series;
}

// A page token is REVISION:SERIES, so that all the pages are of one revision.
service::PriceQuery from_message(const v1::GetPricesRequest& message) {
  service::PriceQuery query{.assets = to_vector(message.assets()),
                            .from = optional_date("from_date", message.from_date()),
                            .to = optional_date("to_date", message.to_date()),
                            .revision = if_nonzero(message.price_revision())};
  if (const std::vector<std::string> token = split(message.page_token(), ':'); !token.empty()) {
    query.revision = if_nonzero(service::parse_id("page_token", token.front()));
    query.first_series = service::parse_id("page_token", token.back());
  }
  return query;
}

v1::ImportPricesResponse to_message(const service::ImportResult& result) {
  v1::ImportPricesResponse reply;
  reply.set_price_revision(result.price_revision);
  reply.set_stored(result.stored);
  for (const auto& imported : result.plan.series) {
    v1::ImportedSeries& series = *reply.add_series();
    *series.mutable_asset() =
        asset_message(imported.info, imported.first, imported.last,
                      imported.added + imported.corrected + imported.unchanged, imported.new_alerts);
    series.set_rows_added(imported.added);
    series.set_rows_corrected(imported.corrected);
    series.set_rescaled_by(imported.rescaled);
    reply.set_rows_added(reply.rows_added() + imported.added);
    reply.set_rows_corrected(reply.rows_corrected() + imported.corrected);
    reply.set_rows_unchanged(reply.rows_unchanged() + imported.unchanged);
  }
  return reply;
}

v1::GetPricesResponse to_message(const service::PricePage& page) {
  v1::GetPricesResponse reply;
  reply.set_price_revision(page.revision);
  for (const service::SeriesSlice& slice : page.slices) *reply.add_series() = series_message(slice);
  if (page.next_series) reply.set_next_page_token(std::format("{}:{}", page.revision, *page.next_series));
  return reply;
}

v1::ListAssetsResponse to_message(const service::AssetPage& page) {
  v1::ListAssetsResponse reply;
  reply.set_price_revision(page.revision);
  for (const market::SeriesPtr& series : page.series) {
    const auto rows = series->rows();
    *reply.add_assets() = asset_message(series->info(), rows.front().date, rows.back().date,
                                        static_cast<int>(rows.size()), series->info().alerts);
  }
  reply.set_next_page_token(page.next_name);
  return reply;
}

v1::Revision to_message(const store::Revision& revision) {
  v1::Revision message;
  message.set_price_revision(revision.id);
  message.set_description(revision.description);
  message.set_series_changed(revision.series_changed);
  message.set_caller(revision.caller);
  if (revision.series_changed > 0) *message.mutable_create_time() = to_message(revision.created);
  return message;
}

}  // namespace ballast::server
