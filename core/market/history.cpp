#include "core/market/history.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/spelling.h"
#include "core/base/text.h"

namespace ballast::market {
namespace {

void check_one_frequency(const std::vector<SeriesPtr>& assets) {
  for (const SeriesPtr& series : assets) {
    const SeriesInfo& first = assets.front()->info();
    const SeriesInfo& info = series->info();
    if (info.frequency != first.frequency) {
      throw Refused("MIXED_FREQUENCIES", "{} has {} prices and {} has {} ones; a portfolio needs one frequency",
                    first.name, to_string(first.frequency), info.name, to_string(info.frequency))
          .with("asset", info.name);
    }
  }
}

/// Merges two lists in date order. A changed row replaces the row of its date, or removes it if its price is NaN.
std::vector<Row> merge_rows(std::span<const Row> rows, std::span<const Row> changes) {
  std::vector<Row> merged;
  merged.reserve(rows.size() + changes.size());
  auto kept = rows.begin();
  for (const Row& change : changes) {
    for (; kept != rows.end() && kept->date <= change.date; ++kept) {
      if (kept->date < change.date) merged.push_back(*kept);
    }
    if (!std::isnan(change.adjusted)) merged.push_back(change);
  }
  merged.insert(merged.end(), kept, rows.end());
  return merged;
}

}  // namespace

void apply_change(const Change& change, std::vector<Row>& rows) {
  if (change.scale != 1) {
    for (Row& row : std::span(rows).first(count_until(rows, change.scale_until))) row.adjusted *= change.scale;
  }
  if (change.rows.empty()) return;
  // Only the rows from the first changed date on are rewritten, so years of daily imports load in linear time.
  const std::size_t untouched = count_until(rows, change.rows.front().date - Days(1));
  const std::vector<Row> rest = merge_rows(std::span(rows).subspan(untouched), change.rows);
  rows.resize(untouched);
  rows.insert(rows.end(), rest.begin(), rest.end());
}

PriceHistory PriceHistory::with(std::int64_t revision, std::vector<Change> changes) const {
  std::map<std::int64_t, SeriesPtr> by_id = by_id_;

  // Several changes to one series are folded into one list of rows, so that each series is built only once.
  std::map<std::int64_t, Change> edited;
  for (Change& change : changes) {
    auto [entry, is_first] = edited.try_emplace(change.info.id);
    std::vector<Row>& rows = entry->second.rows;
    if (const auto old = by_id.find(change.info.id); is_first && old != by_id.end()) {
      rows.assign(old->second->stored_rows().begin(), old->second->stored_rows().end());
    }
    if (rows.empty()) {
      rows = std::move(change.rows);
    } else {
      apply_change(change, rows);
    }
    entry->second.info = std::move(change.info);
    change.rows = std::vector<Row>();
  }
  std::vector<std::pair<Change*, SeriesPtr*>> builds;
  builds.reserve(edited.size());
  for (auto& [id, change] : edited) builds.emplace_back(&change, &by_id[id]);
  parallel_for(builds.size(), processor_count(), [&](std::size_t i) {
    const auto [change, series] = builds[i];
    *series = std::make_shared<Series>(std::move(change->info), std::move(change->rows));
  });

  PriceHistory next;
  next.revision_ = revision;
  next.last_id_ = std::max(last_id_, by_id.empty() ? 0 : by_id.rbegin()->first);
  std::erase_if(by_id, [](const auto& entry) { return entry.second->rows().empty(); });
  next.by_id_ = std::move(by_id);
  for (const auto& [id, series] : next.by_id_) next.by_name_[series->name()] = series;
  for (const auto& [name, series] : next.by_name_) {
    if (series->info().kind == Kind::indicator) next.indicators_.push_back(series);
  }
  return next;
}

SeriesPtr PriceHistory::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

SeriesPtr PriceHistory::find(std::int64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

SeriesPtr PriceHistory::get(std::string_view name) const {
  if (SeriesPtr series = find(name)) return series;
  SpellingSearch search(name);
  for (const auto& entry : by_name_) search.consider(entry.first);
  if (const auto meant = search.likely()) {
    throw NotFound("UNKNOWN_ASSET", "there are no prices for {}; did you mean {}?", quote(name), quote(*meant))
        .with("asset", name)
        .with("suggestion", *meant);
  }
  throw NotFound("UNKNOWN_ASSET", "there are no prices for {}", quote(name)).with("asset", name);
}

std::vector<SeriesPtr> PriceHistory::assets(std::span<const std::string> names) const {
  if (names.empty()) throw InvalidInput("NO_ASSETS", "no assets are named; give at least one");
  std::vector<SeriesPtr> found;
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    found.push_back(get(name));
    if (!seen.insert(name).second)
      throw InvalidInput("REPEATED_ASSET", "{} is named twice; name each asset once", name).with("asset", name);
    if (found.back()->info().kind != Kind::asset) {
      throw InvalidInput("NOT_AN_ASSET", "{} is {} and cannot be held", name,
                         found.back()->info().kind == Kind::indicator ? "an indicator" : "an exchange rate")
          .with("asset", name);
    }
  }
  check_one_frequency(found);
  return found;
}

std::vector<SeriesPtr> PriceHistory::all_assets(Frequency frequency) const {
  std::vector<SeriesPtr> found;
  for (const auto& [name, series] : by_name_) {
    if (series->info().kind == Kind::asset && series->info().frequency == frequency) found.push_back(series);
  }
  return found;
}

}  // namespace ballast::market
