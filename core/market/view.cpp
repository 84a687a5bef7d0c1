#include "core/market/view.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/market/quality.h"

namespace ballast::market {
namespace {

/// Fourteen months: the year that a learner replays before a decision, with room for the month ends on either side.
constexpr Days kRewind{430};
/// Extra rows before the look-back, so that no return in it is cut short. A return spans at most longest_step, 65 days.
constexpr Index kMargin = 70;

Days allowed_age(Frequency frequency, int max_age_days) {
  if (frequency == Frequency::daily) return Days(max_age_days);
  return Days(max_age_days + (frequency == Frequency::weekly ? 6 : 30));
}

int returns_needed(Frequency frequency) {
  return frequency == Frequency::daily ? 20 : 12;
}

/// Counts returns in the two years up to `as_of`, and stops when there are enough.
int recent_returns(const Series& series, Date as_of) {
  const int needed = returns_needed(series.info().frequency);
  int count = 0;
  for (std::size_t i = series.count_until(as_of); i > 0 && count < needed; --i) {
    if (series.rows()[i - 1].date < as_of - Days(730)) break;
    count += std::isnan(series.log_returns()[i - 1]) ? 0 : 1;
  }
  return count;
}

/// A date early enough that the assets' calendar has a full look-back between it and `earliest`.
Date panel_start(const std::vector<SeriesPtr>& assets, Date earliest) {
  constexpr auto kRows = static_cast<std::size_t>(kLookback + kMargin);
  Date first = Date::max();
  Date enough = Date::min();
  for (const SeriesPtr& series : assets) {
    first = std::min(first, series->rows().front().date);
    const std::size_t count = series->count_until(earliest);
    if (count <= kRows) continue;
    // Two in seven prices of an asset that trades every day have no row.
    const bool every_day = earliest - series->rows()[count - kRows - 1].date < Days(kRows * 13 / 10);
    const std::size_t needed = every_day ? kRows * 7 / 5 : kRows;
    if (count > needed) enough = std::max(enough, series->rows()[count - needed - 1].date);
  }
  return std::max(first, enough);
}

/// Some columns of a table of returns.
struct Tile {
  RowMatrix values;
  SpanMatrix spans;

  /// Writes the returns after `start` and up to `end` of the series that is the calendar's `asset`.
  void write(Index column, const Series& series, Index asset, const PanelCalendar& calendar, Date start, Date end) {
    const std::size_t first = series.count_until(start);
    const std::size_t last = series.count_until(end);
    const bool every_row = calendar.by_date() && first + values.rows() == last;  // If so, its dates need not be read.
    const std::span<const double> returns = series.log_returns();
    int previous = -1;
    double carried = 0;
    for (std::size_t k = first; k < last; ++k) {
      const int row = every_row ? previous + 1 : calendar.row(asset, series.rows()[k].date);
      carried += returns[k];
      if (row < 0) continue;
      const double value = std::exchange(carried, 0);
      const int span = row - std::exchange(previous, row);
      if (std::isnan(value)) continue;
      if (span > 0) {
        values(row, column) = value;
        spans(row, column) = static_cast<std::uint8_t>(span);
      } else if (spans(row, column) > 0) {  // It is a second price within one period.
        values(row, column) += value;
      }
    }
  }
};

}  // namespace

struct MarketView::Panel {
  std::vector<SeriesPtr> assets;
  std::vector<SeriesPtr> indicators;
  std::vector<std::string> names;
  Date earliest;
  std::vector<Date> dates;  // One for each row. The calendar's first date has no return, and so no row.
  RowMatrix values;
  SpanMatrix spans;
  std::vector<int> incomplete_before;  // For each row, how many earlier rows have a span other than 1.

  /// Works out all that follows from `assets` and `earliest`.
  void fill(Date as_of);
};

void MarketView::Panel::fill(Date as_of) {
  // Columns are written this many at a time, since in a wide table each row lies on a page of its own.
  constexpr Index kTile = 32;
  const Date start = panel_start(assets, earliest);
  const PanelCalendar calendar(assets, start, as_of);
  dates = calendar.dates();
  const Index rows = std::ssize(dates);
  const Index count = std::ssize(assets);
  values.resize(rows, count);
  spans.resize(rows, count);
  Tile tile;
  for (Index first = 0; first < count; first += kTile) {
    const Index width = std::min(kTile, count - first);
    tile.values.setZero(rows, width);
    tile.spans.setZero(rows, width);
    for (Index k = 0; k < width; ++k) tile.write(k, *assets[first + k], first + k, calendar, start, as_of);
    values.middleCols(first, width) = tile.values;
    spans.middleCols(first, width) = tile.spans;
  }
  for (const SeriesPtr& series : assets) names.push_back(series->name());
  incomplete_before.assign(rows + 1, 0);
  for (Index row = 0; row < rows; ++row) {
    const bool complete = std::count(&spans(row, 0), &spans(row, 0) + count, 1) == count;
    incomplete_before[row + 1] = incomplete_before[row] + (complete ? 0 : 1);
  }
}

MarketView::MarketView(std::vector<SeriesPtr> assets, Date as_of, std::optional<Date> earliest,
                       std::vector<SeriesPtr> indicators)
    : as_of_(as_of) {
  for (SeriesPtr& series : assets) {
    if (series->in_spike(as_of)) series = series->known_on(as_of);
  }
  auto panel = std::make_shared<Panel>();
  panel->earliest = std::min(earliest.value_or(as_of), as_of) - kRewind;
  panel->assets = std::move(assets);
  panel->fill(as_of);
  end_ = std::ssize(panel->dates);
  panel->indicators = std::move(indicators);
  panel_ = std::move(panel);
}

MarketView MarketView::at(Date earlier) const {
  if (earlier > as_of_ || earlier < panel_->earliest) {
    throw InternalError("OUTSIDE_VIEW", "a view of {} cannot show {}", ballast::to_string(as_of_),
                        ballast::to_string(earlier));
  }
  // A week's or a month's row may hold prices from either side of the date.
  if (frequency() != Frequency::daily ||
      std::ranges::any_of(panel_->assets, [&](const SeriesPtr& series) { return series->in_spike(earlier); })) {
    return {panel_->assets, earlier, panel_->earliest + kRewind, panel_->indicators};
  }
  MarketView view = *this;
  view.as_of_ = earlier;
  view.end_ = std::ranges::upper_bound(panel_->dates, earlier) - panel_->dates.begin();
  return view;
}

Index MarketView::size() const {
  return std::ssize(panel_->assets);
}

Frequency MarketView::frequency() const {
  return info(0).frequency;
}

const std::vector<std::string>& MarketView::names() const {
  return panel_->names;
}

const SeriesInfo& MarketView::info(Index asset) const {
  return panel_->assets[asset]->info();
}

std::optional<Row> MarketView::last_row(Index asset) const {
  return panel_->assets[asset]->last_row(as_of_);
}

std::span<const Row> MarketView::indicator(const std::string& name, std::size_t count) const {
  const auto found = std::ranges::find(panel_->indicators, name, &Series::name);
  if (found == panel_->indicators.end() || !fresh(**found, as_of_, 2 * kDefaultMaxAgeDays)) {
    throw Refused("STALE_PRICE", "the model reads the indicator {}, which has no fresh value on {}", name,
                  ballast::to_string(as_of_))
        .with("indicator", name)
        .with("date", ballast::to_string(as_of_));
  }
  const std::size_t known = (*found)->count_until(as_of_);
  return (*found)->rows().first(known).last(std::min(count, known));
}

Returns MarketView::returns(Index periods) const {
  const Index rows = std::min({periods, kLookback, end_});
  const Index first = end_ - rows;
  return {.values = {panel_->values.data() + first * size(), rows, size()},
          .spans = {panel_->spans.data() + first * size(), rows, size()},
          .complete = panel_->incomplete_before[end_] == panel_->incomplete_before[first]};
}

std::span<const Date> MarketView::dates(Index periods) const {
  return std::span(panel_->dates).first(end_).last(returns(periods).values.rows());
}

OwnReturns MarketView::own_returns(Index asset) const {
  return market::own_returns(*panel_->assets[asset], as_of_);
}

Returns MarketView::returns_since(Date start) const {
  return returns(std::max<Index>(0, end_ - (std::ranges::upper_bound(panel_->dates, start) - panel_->dates.begin())));
}

Vector MarketView::growth_since(Date start) const {
  Vector growth = Vector::Constant(size(), NAN);
  for (Index i = 0; i < size(); ++i) {
    const auto before = panel_->assets[i]->last_row(std::min(start, as_of_));
    const auto now = last_row(i);
    if (before && now) growth[i] = now->adjusted / before->adjusted - 1;
  }
  return growth;
}

bool fresh(const Series& series, Date as_of, int max_age_days) {
  const auto row = series.last_row(as_of);
  return row && as_of - row->date <= allowed_age(series.info().frequency, max_age_days);
}

bool usable(const Series& series, Date as_of, int max_age_days) {
  return fresh(series, as_of, max_age_days) &&
         recent_returns(series, as_of) >= returns_needed(series.info().frequency) &&
         quarantining_alert(series, as_of) == nullptr;
}

void MarketView::require_usable(int max_age_days, std::span<const std::string> frozen) const {
  constexpr int kAnyAge = 100'000;
  for (const SeriesPtr& series : panel_->assets) {
    if (usable(*series, as_of_, max_age_days)) continue;
    const bool is_frozen = std::ranges::contains(frozen, series->name());
    if (is_frozen && usable(*series, as_of_, kAnyAge)) continue;
    require_not_quarantined(*series, as_of_);
    const auto row = series->last_row(as_of_);
    if (row && !is_frozen && !fresh(*series, as_of_, max_age_days)) {
      throw Refused("STALE_PRICE",
                    "the last price of {} on or before {} is from {}, more than {} days earlier; import newer prices "
                    "or ask as of that date, or if it is halted list it as frozen in the mandate",
                    series->name(), ballast::to_string(as_of_), ballast::to_string(row->date),
                    allowed_age(frequency(), max_age_days).count())
          .with("asset", series->name())
          .with("date", ballast::to_string(row->date));
    }
    throw Refused("TOO_LITTLE_HISTORY",
                  "{} has {} {} returns up to {} and needs {}; import more history or leave it out", series->name(),
                  recent_returns(*series, as_of_), to_string(frequency()), ballast::to_string(as_of_),
                  returns_needed(frequency()))
        .with("asset", series->name());
  }
  require_clear_dating(panel_->assets, as_of_);
}

}  // namespace ballast::market
