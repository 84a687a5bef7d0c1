#include "core/learn/periods.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/learn/shared_months.h"

namespace ballast::learn {

Periods::Periods(const TrainingTask& task) : assets_(task.assets), indicators_(task.indicators) {
  const Date until = shared_until(assets_, task.until);
  Date first = until;
  for (const market::SeriesPtr& series : assets_) first = std::min(first, series->rows().front().date);
  for (Date end = month_end(first, 1); end <= last_completed_month(until); end = month_end(end, 1)) {
    const auto month = static_cast<int>(ends_.size());
    ends_.push_back(std::min(end, until));
    std::vector<int> since(assets_.size(), month + 1);
    for (std::size_t i = 0; i < assets_.size(); ++i) {
      if (market::usable(*assets_[i], ends_.back())) since[i] = month == 0 ? 0 : usable_since_.back()[i];
    }
    usable_since_.push_back(std::move(since));
  }
}

std::vector<int> Periods::usable(int first, int last) const {
  std::vector<int> found;
  for (int i = 0; first >= 0 && i < std::ssize(assets_); ++i) {
    if (usable_since_.at(last)[i] <= first) found.push_back(i);
  }
  return found;
}

bool Periods::all_usable(const std::vector<int>& assets, int first, int last) const {
  return std::ranges::all_of(assets, [&](int i) { return usable_since_.at(last).at(i) <= first; });
}

market::MarketView Periods::view(const std::vector<int>& assets, int first, int last) const {
  std::vector<market::SeriesPtr> chosen;
  chosen.reserve(assets.size());
  for (const int i : assets) chosen.push_back(assets_.at(i));
  return {std::move(chosen), date(last), date(first), indicators_};
}

std::vector<int> Periods::training_starts(int count, int months) const {
  if (training_end() < months) {
    throw Refused("TOO_LITTLE_HISTORY",
                  "training needs {} months of daily prices ({} to learn from, 12 for validation and 12 held out), "
                  "and there are {}",
                  months + 2 * kMonths + 2, months + 2, ends_.size() + 1);
  }
  std::vector<int> starts;
  for (int month = 0; month + months <= training_end(); ++month) {
    if (std::ssize(usable(month, month + months)) >= count) starts.push_back(month);
  }
  const int first = training_end() - kMonths;
  const auto lasting = std::ssize(usable(first, validation_end()));
  if (lasting < count) {
    throw Refused("TOO_FEW_ASSETS", "training needs {} assets with daily prices from {} to {}, and there are {}", count,
                  to_string(date(first)), to_string(date(validation_end())), lasting);
  }
  if (starts.empty()) {
    throw Refused("TOO_FEW_ASSETS", "training needs {} assets that share {} months of daily prices before {}", count,
                  months, to_string(date(training_end())));
  }
  return starts;
}

}  // namespace ballast::learn
