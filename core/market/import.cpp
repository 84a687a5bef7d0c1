#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/market/quality.h"
#include "core/market/restatement.h"
#include "core/market/revisions.h"

namespace ballast::market {
namespace {

/// No real price lies outside these bounds, and within them no ratio or square of prices overflows.
constexpr double kSmallestPrice = 1e-12;
constexpr double kLargestPrice = 1e15;

/// The median step between this many rows, or fewer, says too little about a series' frequency.
constexpr std::size_t kTooFewForFrequency = 5;

void check_row(const SeriesToImport& series, const Row& row, Date today) {
  // East of Greenwich a market can close on a date that has not yet begun in UTC.
  if (row.date > today + Days(1) || row.date < Date(std::chrono::year(1800) / 1 / 1)) {
    throw InvalidInput("INVALID_PRICE", "{} has a price dated {}, which is in the future or before 1800", series.name,
                       ballast::to_string(row.date))
        .with("asset", series.name)
        .with("date", ballast::to_string(row.date));
  }
  const auto valid = [&](double value) {
    return std::abs(value) < kLargestPrice && (series.kind == Kind::indicator || value > kSmallestPrice);
  };
  if (!valid(row.adjusted) || !(std::isnan(row.close) || valid(row.close))) {
    const std::string date = ballast::to_string(row.date);
    const double price = valid(row.adjusted) ? row.close : row.adjusted;
    throw InvalidInput("INVALID_PRICE",
                       "the price of {} on {} is {}; it must be a positive number, unless the series is an indicator",
                       series.name, date, price)
        .with("asset", series.name)
        .with("date", date)
        .with("field", "kind");
  }
}

/// Checks the series, and leaves its rows in date order without repeats.
void check_and_sort(SeriesToImport& series, Date today) {
  check_asset_name(series.name);
  if (!series.currency.empty()) check_name("the currency", series.currency);
  if (series.rows.empty())
    throw InvalidInput("INVALID_PRICE", "{} has no prices", series.name).with("asset", series.name);
  for (const Row& row : series.rows) check_row(series, row, today);
  if (!std::ranges::is_sorted(series.rows, {}, &Row::date)) std::ranges::stable_sort(series.rows, {}, &Row::date);
  const auto repeats = std::ranges::unique(series.rows, [&](const Row& a, const Row& b) {
    if (a.date == b.date && !same_prices(a, b)) {
      throw InvalidInput("CONFLICTING_PRICES", "{} has two prices on {}: {} and {}", series.name,
                         ballast::to_string(a.date), a.adjusted, b.adjusted)
          .with("asset", series.name)
          .with("date", ballast::to_string(a.date));
    }
    return a.date == b.date;
  });
  series.rows.erase(repeats.begin(), repeats.end());
}

/// A new name that differs from another only in letter case would split one asset's history in two.
void check_distinct(const PriceHistory& history, const std::vector<SeriesToImport>& incoming) {
  std::map<std::string, std::string_view> spellings;
  for (const auto& [name, series] : history.series()) spellings.emplace(lowercase(name), name);
  for (const SeriesToImport& series : incoming) {
    const std::string_view other = spellings.emplace(lowercase(series.name), series.name).first->second;
    if (other == series.name || history.find(series.name)) continue;
    throw InvalidInput("INVALID_NAME",
                       "{} differs from {} only in letter case; spell them alike if they are one asset, and "
                       "otherwise give one another name",
                       quote(series.name), quote(other))
        .with("asset", series.name);
  }
}

/// Tells the frequency from the median step between the rows. Four days is a weekend with a holiday; a weekly or
/// monthly step may be a few days off when its last day is not a trading day.
Frequency frequency_of(const std::string& name, std::span<const Row> rows) {
  std::vector<double> steps;
  steps.reserve(rows.size());
  for (std::size_t i = 1; i < rows.size(); ++i)
    steps.push_back(day_number(rows[i].date) - day_number(rows[i - 1].date));
  if (steps.empty()) return Frequency::daily;
  // Missing prices only lengthen steps, so of two middle steps the shorter is taken.
  constexpr double kLowerMedian = 0.5 - 1e-9;
  const double step = quantile(std::move(steps), kLowerMedian);
  if (step <= 4) return Frequency::daily;
  if (step <= 10) return Frequency::weekly;
  if ((step >= 25 && step <= 35) || rows.size() <= kTooFewForFrequency) return Frequency::monthly;
  throw InvalidInput("UNKNOWN_FREQUENCY",
                     "the prices of {} are typically {} days apart; they must be daily, weekly or monthly", name, step)
      .with("asset", name);
}

/// Throws Refused unless the new rows, which are in date order, are of the same sort as the stored ones.
void check_joinable(const Series& stored_series, const SeriesToImport& series) {
  const SeriesInfo& stored = stored_series.info();
  const auto refuse = [&](std::string_view stored_as, std::string_view given_as) {
    throw Refused(
        "INCOMPATIBLE_SERIES",
        "{} is stored as {} and the new rows are {}; import them under another name, or replace the stored history",
        series.name, stored_as, given_as)
        .with("asset", series.name);
  };
  const auto kind = [](Kind which) { return which == Kind::asset ? "an asset" : "an indicator"; };
  const auto basis = [](bool price_only) { return price_only ? "price-only (without dividends)" : "total-return"; };
  if (stored.kind != series.kind) refuse(kind(stored.kind), kind(series.kind));
  if (series.kind == Kind::asset && series.price_only && *series.price_only != stored.price_only) {
    refuse(basis(stored.price_only), basis(*series.price_only));
  }
  if (!stored.currency.empty() && !series.currency.empty() && stored.currency != series.currency) {
    refuse("priced in " + stored.currency, "in " + series.currency);
  }

  // Corrections to a daily series can lie any distance apart, so only its new dates are evidence of a frequency.
  const std::span<const Row> old = stored_series.stored_rows();
  const auto is_new = [&](const Row& row) { return row.date < old.front().date || row.date > old.back().date; };
  const std::size_t evidence =
      stored.frequency == Frequency::daily ? std::ranges::count_if(series.rows, is_new) : series.rows.size();
  if (series.kind != Kind::asset || std::min(old.size(), evidence) <= kTooFewForFrequency) return;
  if (const Frequency frequency = frequency_of(series.name, series.rows); frequency != stored.frequency)
    refuse(std::format("{} prices", to_string(stored.frequency)), to_string(frequency));
}

/// The import of one series, after it is joined to its history and before its prices are checked for alerts.
struct SeriesImport {
  SeriesPtr stored;  // Null for a new series.
  Change change;
  std::vector<Row> merged;  // Empty for a new series, all of whose rows are in the change.
  ImportSummary summary;

  /// The series' rows as they will be after the import.
  [[nodiscard]] std::span<const Row> rows() const { return stored ? merged : change.rows; }
};

/// Counts the change's rows as added or corrected. After a rescaling, a difference within rounding is neither.
void count_changes(std::span<const Row> old, const Change& change, ImportSummary& summary) {
  summary.rescaled = change.scale;
  for (const Row& row : change.rows) {
    const std::size_t count = count_until(old, row.date);
    if (count == 0 || old[count - 1].date != row.date) {
      ++summary.added;
      continue;
    }
    const double previous = old[count - 1].adjusted * change.scale;
    if (change.scale == 1 ? std::abs(row.adjusted / previous - 1) > 0 : is_correction(previous, row.adjusted))
      ++summary.corrected;
  }
  summary.unchanged -= summary.added + summary.corrected;
}

SeriesImport join(const PriceHistory& history, SeriesToImport series, bool replace) {
  SeriesImport pending{.stored = history.find(series.name)};
  const std::span<const Row> old = pending.stored ? pending.stored->stored_rows() : std::span<const Row>();
  const bool joins = pending.stored && !replace;
  if (joins) check_joinable(*pending.stored, series);
  SeriesInfo info = joins ? pending.stored->info()
                          : SeriesInfo{.id = pending.stored ? pending.stored->info().id : 0,
                                       .name = series.name,
                                       .kind = series.kind,
                                       .price_only = series.price_only.value_or(false)};
  if (!series.currency.empty()) info.currency = series.currency;

  pending.summary = {.first = series.rows.front().date,
                     .last = series.rows.back().date,
                     .unchanged = static_cast<int>(series.rows.size())};
  if (!pending.stored) {
    pending.change.rows = std::move(series.rows);
  } else if (replace) {
    pending.change.rows = difference(old, series.rows);
  } else if (info.kind == Kind::asset) {
    pending.change = restate(old, std::move(series.rows));
  } else {
    // An indicator is never rescaled, and keeps the stored rows that the import lacks.
    std::ranges::copy_if(difference(old, series.rows), std::back_inserter(pending.change.rows),
                         [](const Row& row) { return !std::isnan(row.adjusted); });
  }
  pending.merged.assign(old.begin(), old.end());
  if (pending.stored) apply_change(pending.change, pending.merged);
  if (!joins || old.size() <= kTooFewForFrequency) info.frequency = frequency_of(info.name, pending.rows());
  pending.change.info = std::move(info);
  count_changes(old, pending.change, pending.summary);
  return pending;
}

/// The median log return of the assets that were quoted on `date`.
double median_move(const std::vector<std::span<const Row>>& assets, Date date) {
  // With fewer assets, the one or two that are under suspicion would weigh too much in the median.
  constexpr std::size_t kFewestPeers = 6;
  std::vector<double> ratios;
  for (const std::span<const Row> rows : assets) {
    const std::size_t count = count_until(rows, date);
    if (count > 1 && rows[count - 1].date == date)
      ratios.push_back(rows[count - 1].adjusted / rows[count - 2].adjusted);
  }
  if (ratios.size() < kFewestPeers) return 0;
  return std::log(quantile(std::move(ratios), 0.5));
}

/// Finds the series' alerts afresh. An alert that was accepted stays so if its move is the same to within 1%, which
/// allows for a restatement's rounding but not for a different error on the same date.
void update_alerts(SeriesImport& pending, const MarketMove& market) {
  SeriesInfo& info = pending.change.info;
  const std::vector<Alert> before = std::exchange(info.alerts, find_alerts(pending.rows(), info.frequency, market));
  for (Alert& alert : info.alerts) {
    const auto old = std::ranges::find_if(before, [&](const Alert& other) {
      return other.kind == alert.kind && other.date == alert.date && std::abs(other.ratio / alert.ratio - 1) < 0.01;
    });
    if (old == before.end()) pending.summary.new_alerts.push_back(alert);
    alert.accepted = old != before.end() && old->accepted;
  }
}

}  // namespace

void check_asset_name(const std::string& name) {
  check_name("an asset's name", name);
  if (name.find(',') != std::string::npos) {
    throw InvalidInput("INVALID_NAME", "the asset name {} has a comma, which separates assets in lists; rename it",
                       quote(name));
  }
}

ImportPlan plan_import(const PriceHistory& history, std::vector<SeriesToImport> incoming, bool replace, Date today) {
  if (incoming.empty()) throw InvalidInput("INVALID_PRICE", "the import has no prices");
  check_distinct(history, incoming);
  std::vector<SeriesImport> imports(incoming.size());
  parallel_for(incoming.size(), processor_count(), [&](std::size_t i) {
    check_and_sort(incoming[i], today);
    imports[i] = join(history, std::move(incoming[i]), replace);
  });

  std::map<Frequency, std::vector<std::span<const Row>>> peers;
  auto untouched = history.series();
  for (const SeriesImport& pending : imports) {
    untouched.erase(pending.change.info.name);
    if (pending.change.info.kind == Kind::asset) peers[pending.change.info.frequency].push_back(pending.rows());
  }
  for (const auto& [name, series] : untouched) {
    if (series->info().kind == Kind::asset) peers[series->info().frequency].push_back(series->rows());
  }

  ImportPlan plan;
  std::int64_t last_id = history.last_id();
  std::map<std::pair<Frequency, Date>, double> moves;
  for (SeriesImport& pending : imports) {
    SeriesInfo& info = pending.change.info;
    if (info.id == 0) info.id = ++last_id;
    const bool prices_change = !pending.change.rows.empty() || pending.change.scale != 1;
    if (!prices_change && info.kind == pending.stored->info().kind) info.alerts = pending.stored->info().alerts;
    if (prices_change && info.kind == Kind::asset) {
      update_alerts(pending, [&](Date date) {
        const auto [move, is_new] = moves.try_emplace({info.frequency, date});
        return is_new ? move->second = median_move(peers[info.frequency], date) : move->second;
      });
    }
    pending.summary.info = info;
    plan.series.push_back(std::move(pending.summary));
    if (prices_change || info != pending.stored->info()) plan.changes.push_back(std::move(pending.change));
  }
  return plan;
}

}  // namespace ballast::market
