#include "server/api/price_messages.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>

#include <linux/mman.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/market/quality.h"
#include "core/service/ids.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

/// An enumerator of the API as the one of core/ that has its number.
template <class Enum>
Enum enum_from(int number, int last, std::string_view field) {
  if (number < 0 || number > last) throw InvalidInput("INVALID_ARGUMENT", "{} has the unknown value {}", field, number);
  return static_cast<Enum>(number);
}

market::Dating dating_from(v1::Dating dating) {
  return enum_from<market::Dating>(dating, v1::Dating_MAX, "dating");
}

const char* state_of(const market::Alert& alert) {
  if (alert.accepted) return "accepted";
  if (alert.kind == market::AlertKind::spike) return "set aside";
  return alert.quarantines ? "held" : "noted";  // "held" is the API's word for quarantined.
}

/// Sets the fields that Asset and PriceSeries share.
void describe_series(const market::SeriesInfo& info, auto& message) {
  message.set_asset(info.name);
  message.set_indicator(info.kind == market::Kind::indicator);
  message.set_exchange_rate(info.kind == market::Kind::exchange_rate);
  message.set_currency(info.currency);
  message.set_price_only(info.price_only);
  if (info.multiplier) message.set_multiplier(*info.multiplier);
  message.set_dating(static_cast<v1::Dating>(info.dating));
}

v1::Asset asset_message(const market::SeriesInfo& info, Date first, Date last, int rows,
                        const std::vector<market::Alert>& alerts) {
  v1::Asset asset;
  describe_series(info, asset);
  asset.set_frequency(to_string(info.frequency));
  asset.set_first_date(to_string(first));
  asset.set_last_date(to_string(last));
  asset.set_rows(rows);
  for (const market::Alert& alert : alerts) {
    v1::PriceAlert& message = *asset.add_alerts();
    message.set_asset(info.name);
    message.set_date(to_string(alert.date));
    message.set_kind(to_string(alert.kind));
    message.set_state(state_of(alert));
    message.set_finding(market::describe(alert));
  }
  return asset;
}

v1::PriceSeries series_message(const service::SeriesSlice& slice) {
  v1::PriceSeries series;
  describe_series(slice.series->info(), series);
  const auto has = [&](double market::Row::* field) {
    return std::ranges::any_of(slice.rows, [&](const market::Row& row) { return !std::isnan(row.*field); });
  };
  const bool has_closes = has(&market::Row::close);
  const bool has_volumes = has(&market::Row::volume);
  for (const market::Row& row : slice.rows) {
    series.add_epoch_days(day_number(row.date));
    series.add_adjusted_closes(row.adjusted);
    if (has_closes) series.add_closes(row.close);
    if (has_volumes) series.add_volumes(row.volume);
  }
  return series;
}

using Column = google::protobuf::RepeatedField<double>;

double value_at(const Column& column, int row) {
  return column.empty() ? NAN : column[row];
}

void check_lengths(const v1::PriceSeries& piece) {
  const auto check = [&](const Column& column, std::string_view name, bool required) {
    if (column.size() == piece.epoch_days_size() || (column.empty() && !required)) return;
    throw InvalidInput("INVALID_PRICE", "{} has {} dates and {} {}; they must match", quote(piece.asset()),
                       piece.epoch_days_size(), column.size(), name)
        .with("asset", piece.asset());
  };
  check(piece.adjusted_closes(), "adjusted closes", piece.closes().empty());
  check(piece.closes(), "closes", false);
  check(piece.volumes(), "volumes", false);
  check(piece.dividends(), "dividends", false);
  check(piece.splits(), "splits", false);
  check(piece.total_returns(), "total returns", false);
}

std::vector<market::CorporateAction> actions_of(const v1::PriceSeries& piece) {
  std::vector<market::CorporateAction> actions;
  for (int i = 0; i < std::max({piece.dividends_size(), piece.splits_size(), piece.total_returns_size()}); ++i) {
    const double dividend = value_at(piece.dividends(), i);
    const double split = value_at(piece.splits(), i);
    const market::CorporateAction action{Date(Days(piece.epoch_days(i))), std::isnan(dividend) ? 0 : dividend,
                                         std::isnan(split) || split == 0 ? 1 : split,
                                         value_at(piece.total_returns(), i)};
    if (action.dividend != 0 || action.split != 1 || !std::isnan(action.total_return)) actions.push_back(action);
  }
  return actions;
}

/// Has the kernel map the pages of a buffer at once, which takes a third less time than a fault for each. It is only
/// advice.
void map_pages(void* buffer, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  if (std::align(page, page, buffer, bytes) != nullptr) madvise(buffer, bytes / page * page, MADV_POPULATE_WRITE);
}

market::Kind kind_of(const v1::PriceSeries& piece) {
  if (piece.indicator() && piece.exchange_rate()) {
    throw InvalidInput("INVALID_PRICE", "{} cannot be both an indicator and an exchange rate", quote(piece.asset()))
        .with("asset", piece.asset());
  }
  if (piece.exchange_rate()) return market::Kind::exchange_rate;
  return piece.indicator() ? market::Kind::indicator : market::Kind::asset;
}

}  // namespace

market::SeriesToImport from_message(const v1::PriceSeries& piece) {
  check_lengths(piece);
  market::SeriesToImport series{.name = piece.asset(),
                                .kind = kind_of(piece),
                                .currency = piece.currency(),
                                .price_only = if_set(piece.has_price_only(), piece.price_only()),
                                .multiplier = if_set(piece.has_multiplier(), piece.multiplier()),
                                .dating = dating_from(piece.dating()),
                                .kind_from_name = !piece.has_exchange_rate(),
                                .actions = actions_of(piece),
                                .lists_dividends = !piece.dividends().empty() || !piece.total_returns().empty(),
                                .needs_adjustment = piece.adjusted_closes().empty()};
  const Column& adjusted = series.needs_adjustment ? piece.closes() : piece.adjusted_closes();
  series.rows.reserve(adjusted.size());
  map_pages(series.rows.data(), adjusted.size() * sizeof(market::Row));
  for (int i = 0; i < adjusted.size(); ++i) {
    series.rows.push_back(
        {Date(Days(piece.epoch_days(i))), adjusted[i], value_at(piece.closes(), i), value_at(piece.volumes(), i)});
  }
  return series;
}

service::ImportOptions import_options(const v1::ImportPricesRequest& message) {
  return {.source = message.source(),
          .dry_run = message.dry_run(),
          .replace = message.replace(),
          .sundays = enum_from<market::SundayDates>(message.sunday_dates(), v1::SundayDates_MAX, "sunday_dates")};
}

market::Declaration from_message(const v1::UpdateAssetsRequest& message) {
  return {message.currency(), if_set(message.has_multiplier(), message.multiplier()), dating_from(message.dating())};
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
    for (const std::string& note : imported.notes) series.add_notes(note);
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
