#include "core/learn/portfolio_sampler.h"

#include <algorithm>
#include <tuple>

namespace ballast::learn {

PortfolioSampler::PortfolioSampler(const TrainingTask& task, int size, int months, int least_months)
    : periods_(task), size_(size), months_(months) {
  if (least_months > months) std::ignore = periods_.training_starts(size, least_months);
  starts_ = periods_.training_starts(size, months);
}

SampledPortfolio PortfolioSampler::draw(Random& random) const {
  const int month = starts_[random.below(starts_.size())];
  return {random.sample(periods_.usable(month, month + months_), size_), month};
}

std::vector<SampledPortfolio> PortfolioSampler::validation(int count, int lead) const {
  Random random(kFixedSeed, 1);
  const int first = periods_.training_end() - lead;
  const std::vector<int> usable = periods_.usable(first, periods_.validation_end());
  std::vector<SampledPortfolio> portfolios(count);
  for (SampledPortfolio& portfolio : portfolios) portfolio = {random.sample(usable, size_), first};
  return portfolios;
}

bool PortfolioSampler::lasts(const SampledPortfolio& portfolio, int months) const {
  const int last = portfolio.month + months;
  return !portfolio.assets.empty() && last <= periods_.training_end() &&
         periods_.all_usable(portfolio.assets, portfolio.month, last);
}

std::vector<market::MarketView> PortfolioSampler::views(const SampledPortfolio& portfolio, int months) const {
  const int last = portfolio.month + months;
  const market::MarketView whole = periods_.view(portfolio.assets, portfolio.month, last);
  std::vector<market::MarketView> month_ends;
  for (int month = portfolio.month; month <= last; ++month) month_ends.push_back(whole.at(periods_.date(month)));
  return month_ends;
}

int portfolio_size(const TrainingTask& task, int wanted) {
  return std::min(wanted, static_cast<int>(task.assets.size()));
}

}  // namespace ballast::learn
