#include "core/learn/years.h"

#include "core/forecast/two_speed.h"

namespace ballast::learn {

Years::Years(const TrainingTask& task, int size, int least_months)
    : periods_(task), size_(std::min(size, static_cast<int>(task.assets.size()))) {
  std::ignore = periods_.training_starts(size_, least_months);
  starts_ = periods_.training_starts(size_, kMonths);
}

Years::Year Years::year(int first, Random& random) const {
  const int last = first + kMonths;
  const market::MarketView whole = periods_.view(random.sample(periods_.usable(first, last), size_), first, last);
  Year drawn{first, {}};
  for (int month = first; month <= last; ++month) drawn.views.push_back(whole.at(periods_.date(month)));
  return drawn;
}

Years::Year Years::draw(Random& random) const {
  return year(starts_[random.below(starts_.size())], random);
}

std::vector<Years::Year> Years::validation() const {
  Random random(1, 1);
  std::vector<Year> years(32);
  for (Year& one : years) one = year(periods_.training_end(), random);
  return years;
}

Matrix positive_covariance(const market::MarketView& view) {
  Matrix covariance = forecast::two_speed_covariance(view);
  covariance.diagonal().array() += 1e-10;
  return covariance;
}

}  // namespace ballast::learn
