#include "core/strategy/beliefs.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"

namespace ballast::strategy {
namespace {

constexpr std::size_t kMostViews = 500;

double monthly(const std::string& field, double annual) {
  if (!(std::abs(annual) <= 2)) {
    throw InvalidInput("INVALID_RETURN",
                       "{} is {}; give a year's return as a fraction from -2 to 2, such as 0.07 for 7%", field, annual);
  }
  return annual / 12;
}

forecast::ReturnView match_view(const NamedView& view, const std::vector<std::string>& assets) {
  if (!(view.confidence > 0 && view.confidence <= 1)) {
    throw InvalidInput("INVALID_VIEW", "a view's confidence is {}; it must be above 0 and at most 1", view.confidence);
  }
  Vector portfolio = Vector::Zero(std::ssize(assets));
  for (const auto& [asset, weight] : view.portfolio) {
    const auto i = index_of(assets, asset);
    if (!i) throw InvalidInput("INVALID_VIEW", "a view is on {}, which is not among the assets", quote(asset));
    if (!(std::abs(weight) <= 10))
      throw InvalidInput("INVALID_VIEW", "a view's weight of {} is {}; it must be from -10 to 10", asset, weight);
    portfolio[*i] = weight;
  }
  return {portfolio, monthly("a view's annual_return", view.annual_return), view.confidence};
}

}  // namespace

Beliefs match_beliefs(const NamedBeliefs& named, const std::vector<std::string>& assets) {
  Beliefs beliefs{.cash_rate = monthly("annual_cash_rate", named.cash_rate)};
  if (!named.covariance.empty() && !named.factor_model.empty())
    throw InvalidInput("INVALID_COVARIANCE", "give a covariance or a factor model, not both");
  if (!named.covariance.empty()) beliefs.forecast = {.risk = match_risk(named.covariance, assets)};
  if (!named.factor_model.empty()) beliefs.forecast = {.risk = match_risk(named.factor_model, assets)};
  if (!named.expected_returns.empty()) {
    Vector means(std::ssize(assets));
    for (Index i = 0; i < means.size(); ++i) {
      const auto found = named.expected_returns.find(assets[i]);
      if (found == named.expected_returns.end())
        throw InvalidInput("INVALID_RETURN", "the expected returns have none for {}", assets[i]);
      means[i] = monthly("the expected return of " + assets[i], found->second);
    }
    beliefs.expected_returns = std::move(means);
  }
  if (named.views.size() > kMostViews)
    throw TooLarge("TOO_MANY_VIEWS", "there are {} views; the limit is {}", named.views.size(), kMostViews);
  for (const NamedView& view : named.views) beliefs.views.push_back(match_view(view, assets));
  return beliefs;
}

}  // namespace ballast::strategy
