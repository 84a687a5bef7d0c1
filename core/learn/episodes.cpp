#include "core/learn/episodes.h"

namespace ballast::learn {
namespace {

/// The portfolios on which the features' means and deviations are measured. More would only slow the start of a run.
constexpr int kStandardisingPortfolios = 300;

}  // namespace

Episodes::Episodes(const TrainingTask& task, StateFeatures& features, int months)
    : sampler_(task, features.assets(), months), features_(features) {
  Random random(kFixedSeed);
  MarketPaths sample;
  for (int i = 0; i < kStandardisingPortfolios; ++i) append(draw(random), months, sample);
  features.standardise_on(sample.states);
}

MarketPaths Episodes::next_year(SampledPortfolio& portfolio) const {
  MarketPaths paths;
  append(portfolio, kMonths, paths);
  portfolio.month += kMonths;
  return paths;
}

MarketPaths Episodes::validation(int lead) const {
  MarketPaths paths;
  for (const SampledPortfolio& portfolio : sampler_.validation(kValidationPortfolios, lead)) {
    append(portfolio, lead + kMonths, paths);
  }
  return paths;
}

void Episodes::append(const SampledPortfolio& portfolio, int months, MarketPaths& paths) const {
  const std::vector<market::MarketView> views = sampler_.views(portfolio, months);
  for (int month = 0; month <= months; ++month) {
    features_.append(views[month], paths.states);
    if (month == 0) continue;
    for (const double growth : views[month].growth_since(views[month - 1].as_of())) {
      paths.returns.push_back(static_cast<float>(growth));
    }
  }
}

}  // namespace ballast::learn
