#include "core/store/prices.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <format>
#include <functional>
#include <optional>
#include <span>

#include "core/base/bytes.h"
#include "core/base/parallel.h"
#include "core/store/packed_numbers.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

using market::Alert;

constexpr std::size_t kAlertFields = 6;
constexpr std::array kKinds = {"asset", "indicator", "exchange_rate"};
constexpr std::array kFrequencies = {"daily", "weekly", "monthly"};
constexpr std::array kDatings = {"unstated", "day_of_price", "period_start"};

std::vector<double> pack_alerts(const std::vector<Alert>& alerts) {
  std::vector<double> fields;
  for (const Alert& alert : alerts) {
    fields.insert(fields.end(), {static_cast<double>(alert.kind), static_cast<double>(day_number(alert.date)),
                                 static_cast<double>(day_number(alert.until)), alert.ratio,
                                 alert.quarantines ? 1.0 : 0.0, alert.accepted ? 1.0 : 0.0});
  }
  return fields;
}

std::vector<Alert> unpack_alerts(const std::vector<double>& fields) {
  std::vector<Alert> alerts;
  for (std::size_t i = 0; i + kAlertFields <= fields.size(); i += kAlertFields) {
    alerts.push_back({static_cast<market::AlertKind>(std::lround(fields[i])), Date(Days(std::lround(fields[i + 1]))),
                      Date(Days(std::lround(fields[i + 2]))), fields[i + 3], fields[i + 4] != 0, fields[i + 5] != 0});
  }
  return alerts;
}

/// One field of every row, or nothing if it is `optional` and no row has it.
std::string pack_field(const std::vector<market::Row>& rows, const auto& field, bool optional) {
  if (optional &&
      std::ranges::all_of(rows, [&](const market::Row& row) { return std::isnan(std::invoke(field, row)); }))
    return {};
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), field);
  return pack_numbers(values);
}

/// Release 0.1.0 stored plain arrays of `Number`.
template <class Number>
std::vector<double> unpack_field(pqxx::field_ref field, bool packed) {
  if (packed) return unpack_numbers(bytes_of(field));
  const std::vector<Number> numbers = numbers_of<Number>(field);
  return {numbers.begin(), numbers.end()};
}

std::vector<market::Row> unpack_rows(pqxx::row_ref row) {
  const bool packed = row[16].as<bool>();
  const std::vector<double> days = unpack_field<std::int32_t>(row[9], packed);
  const std::vector<double> adjusted = unpack_field<double>(row[10], packed);
  const std::vector<double> closes = unpack_field<double>(row[11], packed);
  const std::vector<double> volumes = unpack_field<double>(row[15], packed);
  const auto fits = [&](const std::vector<double>& values) { return values.empty() || values.size() == days.size(); };
  if (adjusted.size() != days.size() || !fits(closes) || !fits(volumes))
    throw Corrupt("CORRUPT_DATA", "a stored series has unequal numbers of dates and prices");
  std::vector<market::Row> rows;
  rows.reserve(days.size());
  for (std::size_t i = 0; i < days.size(); ++i) {
    rows.push_back({Date(Days(static_cast<std::int64_t>(days[i]))), adjusted[i], closes.empty() ? NAN : closes[i],
                    volumes.empty() ? NAN : volumes[i]});
  }
  return rows;
}

market::Change from_row(pqxx::row_ref row) {
  market::SeriesInfo info{.id = row[0].as<std::int64_t>(),
                          .name = row[1].as<std::string>(),
                          .kind = enum_of<market::Kind>(row[2], kKinds),
                          .frequency = enum_of<market::Frequency>(row[3], kFrequencies),
                          .currency = row[4].as<std::string>(),
                          .price_only = row[5].as<bool>(),
                          .alerts = unpack_alerts(numbers_of<double>(row[6])),
                          .multiplier = row[13].as<std::optional<double>>(),
                          .dating = enum_of<market::Dating>(row[14], kDatings)};
  return {std::move(info), unpack_rows(row), row[7].as<double>(), date_of(row[8])};
}

/// Writes the changes in one statement, since PostgreSQL takes longer to set up an INSERT than to store a series.
void add_changes(Session& session, std::int64_t revision, std::span<const PackedChange> changes) {
  std::string sql =
      "INSERT INTO price_changes (packed, revision, series_id, name, kind, frequency, currency, price_only, "
      "multiplier, "
      "dating, alerts, scale, scale_until, days, adjusted_closes, closes, volumes) VALUES ";
  std::deque<std::vector<double>> alerts;  // The parameters refer to these bytes.
  pqxx::params values(session.transaction());
  for (const PackedChange& change : changes) {
    sql += alerts.empty() ? "(true" : ", (true";
    const auto add = [&](auto... value) {
      ((values.append(std::move(value)), sql += std::format(", ${}", values.size())), ...);
    };
    const market::SeriesInfo& info = change.info;
    add(revision, info.id, info.name, std::string(kKinds.at(static_cast<std::size_t>(info.kind))),
        std::string(to_string(info.frequency)), info.currency, info.price_only, info.multiplier,
        std::string(kDatings.at(static_cast<std::size_t>(info.dating))));
    add(binary(as_text(alerts.emplace_back(pack_alerts(info.alerts)))), change.scale, to_string(change.scale_until),
        binary(change.days), binary(change.adjusted_closes), binary(change.closes), binary(change.volumes));
    sql += ')';
  }
  session.run(sql, values);
}

}  // namespace

std::int64_t lock_prices(Session& session) {
  session.lock("prices");
  return session("SELECT coalesce(max(id), 0) FROM revisions")[0][0].as<std::int64_t>();
}

std::vector<PackedChange> pack_changes(const std::vector<market::Change>& changes) {
  std::vector<PackedChange> packed(changes.size());
  parallel_for(changes.size(), processor_count(), [&](std::size_t i) {
    const std::vector<market::Row>& rows = changes[i].rows;
    packed[i] = {changes[i].info,
                 changes[i].scale,
                 changes[i].scale_until,
                 pack_field(
                     rows, [](const market::Row& row) { return day_number(row.date); }, false),
                 pack_field(rows, &market::Row::adjusted, false),
                 pack_field(rows, &market::Row::close, true),
                 pack_field(rows, &market::Row::volume, true)};
  });
  return packed;
}

void add_revision(Session& session, Revision& revision, const std::vector<PackedChange>& changes) {
  revision.series_changed = static_cast<int>(changes.size());
  revision.created =
      time_of(session("INSERT INTO revisions (id, description, series_changed, caller) VALUES ($1, $2, $3, $4) "
                      "RETURNING extract(epoch FROM created_at)",
                      revision.id, revision.description, revision.series_changed, revision.caller)[0][0]);
  constexpr std::size_t kBatch = 32;  // Larger batches gain nothing, and each size is a statement to prepare.
  for (std::size_t first = 0; first < changes.size(); first += kBatch)
    add_changes(session, revision.id, std::span(changes).subspan(first, std::min(kBatch, changes.size() - first)));
}

market::PriceHistory load_prices(Session& session, const market::PriceHistory& base, std::int64_t revision) {
  constexpr int kPage = 200;  // Only this many series are in memory as text at once.
  std::vector<market::Change> changes;
  for (std::pair<std::int64_t, std::int64_t> after{base.revision(), INT64_MAX};;) {
    const pqxx::result rows = session(
        "SELECT series_id, name, kind, frequency, currency, price_only, alerts, scale, scale_until - 'epoch'::date, "
        "days, adjusted_closes, closes, revision, multiplier, dating, volumes, packed FROM price_changes "
        "WHERE (revision, series_id) > ($1, $2) AND revision <= $3 ORDER BY revision, series_id LIMIT $4",
        after.first, after.second, revision, kPage);
    for (const auto row : rows) changes.push_back(from_row(row));
    if (rows.size() < kPage) return base.with(revision, std::move(changes));
    after = {rows.back()[12].as<std::int64_t>(), changes.back().info.id};
  }
}

std::vector<Revision> list_revisions(Session& session, const Page& page) {
  std::vector<Revision> revisions;
  for (const auto row :
       session("SELECT id, description, series_changed, caller, extract(epoch FROM created_at) FROM revisions "
               "WHERE id < $1 ORDER BY id DESC LIMIT $2",
               page.before, page.size)) {
    revisions.push_back({row[0].as<std::int64_t>(), row[1].as<std::string>(), row[2].as<int>(),
                         row[3].as<std::string>(), time_of(row[4])});
  }
  return revisions;
}

}  // namespace ballast::store
