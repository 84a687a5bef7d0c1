#include "core/learn/shared_months.h"

#include <algorithm>
#include <iterator>

#include "core/base/statistics.h"
#include "core/learn/periods.h"
#include "core/market/view.h"

namespace ballast::learn {
namespace {

/// An index loses about one member in twenty each year. A market that loses more than this is partly out of date.
constexpr double kMostLostInYear = 0.2;
/// So many assets are a market of their own, however many others have ended.
constexpr std::size_t kManyAssets = 30;

/// The positions of the assets whose prices complete the month that ends on `end`.
std::vector<std::size_t> quoted_at(const std::vector<market::SeriesPtr>& assets, Date end, Date until) {
  std::vector<std::size_t> quoted;
  for (std::size_t i = 0; i < assets.size(); ++i) {
    if (last_completed_month(assets[i]->rows().back().date) >= end &&
        market::fresh(*assets[i], std::min(end, until), market::kDefaultMaxAgeDays))
      quoted.push_back(i);
  }
  return quoted;
}

bool most_remain(const std::vector<std::size_t>& before, const std::vector<std::size_t>& now) {
  std::vector<std::size_t> lost;
  std::ranges::set_difference(before, now, std::back_inserter(lost));
  return static_cast<double>(lost.size()) <= kMostLostInYear * static_cast<double>(before.size());
}

}  // namespace

Date shared_until(const std::vector<market::SeriesPtr>& assets, Date until) {
  Date first = until;
  for (const market::SeriesPtr& series : assets) first = std::min(first, series->rows().front().date);
  std::vector<std::vector<std::size_t>> months;
  std::size_t most = 0;
  for (Date end = month_end(first); end <= last_completed_month(until); end = month_end(end, 1))
    most = std::max(most, months.emplace_back(quoted_at(assets, end, until)).size());

  for (int month = static_cast<int>(months.size()) - 1; month >= 0; --month) {
    const std::vector<std::size_t>& quoted = months[month];
    if (quoted.size() < kManyAssets && 2 * quoted.size() <= most) continue;
    if (!most_remain(months[std::max(month - kMonths, 0)], quoted)) continue;
    // The date that four in five of them reach, which may lie in the next month but does not complete it.
    std::vector<Date> last_dates;
    last_dates.reserve(quoted.size());
    for (const std::size_t i : quoted) last_dates.push_back(std::min(until, assets[i]->rows().back().date));
    const Date reached = quantile(std::move(last_dates), kMostLostInYear);
    const Date end = month_end(first, month);
    return last_completed_month(reached) > end ? end : reached;
  }
  return until;
}

}  // namespace ballast::learn
