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

void check_row(const Incoming& series, const Row& row, Date today) {
  if (row.date > today + Days(1) || row.date < Date(std::chrono::year(1800) / 1 / 1)) {
    throw InvalidInput("INVALID_PRICE", "{} has a price dated {}, which is in the future or before 1800", series.name,
                       ballast::to_string(row.date));
  }
  const auto valid = [&](double value) {
    return std::abs(value) < 1e15 && (series.kind == Kind::indicator || value > 1e-12);
  };
  if (!valid(row.adjusted) || !(std::isnan(row.close) || valid(row.close))) {
    throw InvalidInput("INVALID_PRICE",
                       "the price of {} on {} is {}; it must be a positive number, and a series of rates or "
                       "levels must be imported as an indicator",
                       series.name, ballast::to_string(row.date), valid(row.adjusted) ? row.close : row.adjusted)
        .with("asset", series.name)
        .with("field", "kind");
  }
}

/// Checks the series, and leaves its rows in date order without repeats.
void tidy(Incoming& series, Date today) {
  check_asset_name(series.name);
  if (!series.currency.empty()) check_name("the currency", series.currency);
  if (series.rows.empty()) throw InvalidInput("INVALID_PRICE", "{} has no prices", series.name);
  for (const Row& row : series.rows) check_row(series, row, today);
  if (!std::ranges::is_sorted(series.rows, {}, &Row::date)) std::ranges::stable_sort(series.rows, {}, &Row::date);
  const auto repeats = std::ranges::unique(series.rows, [&](const Row& a, const Row& b) {
    if (a.date == b.date && !same_prices(a, b)) {
      throw InvalidInput("CONFLICTING_PRICES", "{} has two prices on {}: {} and {}", series.name,
                         ballast::to_string(a.date), a.adjusted, b.adjusted);
    }
    return a.date == b.date;
  });
  series.rows.erase(repeats.begin(), repeats.end());
}

/// A new name that differs from another only in letter case would split one asset's history in two.
void check_distinct(const PriceHistory& history, const std::vector<Incoming>& incoming) {
  std::map<std::string, std::string_view> spellings;
  for (const auto& [name, series] : history.series()) spellings.emplace(lowercase(name), name);
  for (const Incoming& series : incoming) {
    const std::string_view other = spellings.emplace(lowercase(series.name), series.name).first->second;
    if (other == series.name || history.find(series.name)) continue;
    throw InvalidInput("INVALID_NAME",
                       "{} differs from {} only in letter case; spell them alike if they are one asset, and "
                       "otherwise give one another name",
                       quote(series.name), quote(other));
  }
}

/// From the median step between the rows.
Frequency frequency_of(const std::string& name, std::span<const Row> rows) {
  std::vector<Days> steps;
  for (std::size_t i = 1; i < rows.size(); ++i) steps.push_back(rows[i].date - rows[i - 1].date);
  if (steps.empty()) return Frequency::daily;
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  if (*middle <= Days(4)) return Frequency::daily;
  if (*middle <= Days(10)) return Frequency::weekly;
  if ((*middle >= Days(25) && *middle <= Days(35)) || steps.size() < 5) return Frequency::monthly;
  throw InvalidInput("UNKNOWN_FREQUENCY",
                     "the prices of {} are typically {} days apart; they must be daily, weekly or monthly", name,
                     middle->count());
}

void check_joinable(const SeriesInfo& stored, const Incoming& series) {
  const auto refuse = [&](std::string_view was, std::string_view is) {
    throw Refused("INCOMPATIBLE_SERIES",
                  "{} is stored as {} and the new rows are {}; import them under another name, or "
                  "replace the stored history",
                  series.name, was, is)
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
}

/// One series on its way in.
struct Work {
  SeriesPtr stored;
  Change change;
  std::vector<Row> merged;  // empty for a new series, whose change is all of it
  Imported summary;

  [[nodiscard]] std::span<const Row> rows() const { return stored ? merged : change.rows; }
};

Work join(const PriceHistory& history, Incoming series, bool replace) {
  Work work{.stored = history.find(series.name)};
  const std::span<const Row> old = work.stored ? work.stored->stored_rows() : std::span<const Row>();
  const bool joins = work.stored && !replace;
  SeriesInfo info = joins ? work.stored->info()
                          : SeriesInfo{.id = work.stored ? work.stored->info().id : 0,
                                       .name = series.name,
                                       .kind = series.kind,
                                       .price_only = series.price_only.value_or(false)};
  if (joins) check_joinable(info, series);
  if (!series.currency.empty()) info.currency = series.currency;
  const auto outside = std::ranges::count_if(series.rows, [&](const Row& row) {
    return joins && (row.date < old.front().date || row.date > old.back().date);
  });
  const bool telling =
      old.size() > 5 && (outside > 5 || (series.rows.size() > 5 && info.frequency != Frequency::daily));
  if (joins && telling && info.kind == Kind::asset && frequency_of(info.name, series.rows) != info.frequency) {
    throw Refused("INCOMPATIBLE_SERIES",
                  "{} is stored as {} prices and the new ones are {}; import them under another name, or replace the "
                  "stored history",
                  info.name, to_string(info.frequency), to_string(frequency_of(info.name, series.rows)))
        .with("asset", info.name);
  }

  work.summary = {.first = series.rows.front().date,
                  .last = series.rows.back().date,
                  .unchanged = static_cast<int>(series.rows.size())};
  if (!work.stored) {
    work.change.rows = std::move(series.rows);
  } else if (replace) {
    work.change.rows = difference(old, series.rows);
  } else if (info.kind == Kind::asset) {
    work.change = restate(old, std::move(series.rows));
  } else {
    std::ranges::copy_if(difference(old, series.rows), std::back_inserter(work.change.rows),
                         [](const Row& row) { return !std::isnan(row.adjusted); });
  }
  work.merged.assign(old.begin(), old.end());
  if (work.stored) apply_change(work.change, work.merged);
  if (!joins || old.size() <= 5) info.frequency = frequency_of(info.name, work.rows());
  work.change.info = std::move(info);

  work.summary.rescaled = work.change.scale;
  for (const Row& row : work.change.rows) {
    const std::size_t count = count_until(old, row.date);
    if (count == 0 || old[count - 1].date != row.date) {
      ++work.summary.added;
    } else if (std::abs(row.adjusted / (old[count - 1].adjusted * work.change.scale) - 1) >
               (work.change.scale == 1 ? 0 : 2e-3)) {
      ++work.summary.corrected;
    }
  }
  work.summary.unchanged -= work.summary.added + work.summary.corrected;
  return work;
}

double median_move(const std::vector<std::span<const Row>>& assets, Date date) {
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

/// Finds the series' alerts afresh, and keeps what was accepted before.
void review(Work& work, const MarketMove& market) {
  SeriesInfo& info = work.change.info;
  const std::vector<Alert> before = std::exchange(info.alerts, find_alerts(work.rows(), info.frequency, market));
  for (Alert& alert : info.alerts) {
    const auto old = std::ranges::find_if(before, [&](const Alert& other) {
      return other.kind == alert.kind && other.date == alert.date && std::abs(other.ratio / alert.ratio - 1) < 0.01;
    });
    if (old == before.end()) work.summary.new_alerts.push_back(alert);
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

ImportPlan plan_import(const PriceHistory& history, std::vector<Incoming> incoming, bool replace, Date today) {
  if (incoming.empty()) throw InvalidInput("INVALID_PRICE", "the import holds no prices");
  check_distinct(history, incoming);
  std::vector<Work> works(incoming.size());
  parallel_for(incoming.size(), processor_count(), [&](std::size_t i) {
    tidy(incoming[i], today);
    works[i] = join(history, std::move(incoming[i]), replace);
  });

  std::map<Frequency, std::vector<std::span<const Row>>> peers;
  auto untouched = history.series();
  for (const Work& work : works) {
    untouched.erase(work.change.info.name);
    if (work.change.info.kind == Kind::asset) peers[work.change.info.frequency].push_back(work.rows());
  }
  for (const auto& [name, series] : untouched) {
    if (series->info().kind == Kind::asset) peers[series->info().frequency].push_back(series->rows());
  }

  ImportPlan plan;
  std::int64_t last_id = history.last_id();
  std::map<std::pair<Frequency, Date>, double> moves;
  for (Work& work : works) {
    SeriesInfo& info = work.change.info;
    if (info.id == 0) info.id = ++last_id;
    const bool prices_change = !work.change.rows.empty() || work.change.scale != 1;
    if (!prices_change && info.kind == work.stored->info().kind) info.alerts = work.stored->info().alerts;
    if (prices_change && info.kind == Kind::asset) {
      review(work, [&](Date date) {
        const auto [move, is_new] = moves.try_emplace({info.frequency, date});
        return is_new ? move->second = median_move(peers[info.frequency], date) : move->second;
      });
    }
    work.summary.info = info;
    plan.series.push_back(std::move(work.summary));
    if (prices_change || info != work.stored->info()) plan.changes.push_back(std::move(work.change));
  }
  return plan;
}

}  // namespace ballast::market
