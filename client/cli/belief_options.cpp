#include "client/cli/belief_options.h"

#include <algorithm>
#include <cmath>

#include "client/cli/json_file.h"
#include "client/files/factor_tables.h"
#include "client/files/request_tables.h"

namespace ballast::cli {
namespace {

/// Refuses files whose numbers cannot be in the unit that they are said to be in. Hardly any factor model has no
/// volatility of 2% or more among its factors, or of half that among its assets' specific risks.
void check_units(const v1::FactorModel& model, const files::NamedMatrix& factors, bool in_percent) {
  constexpr double kLeastVolatility = 0.02;
  const std::size_t count = factors.assets.size();
  double largest = 0;
  bool correlations = count > 1;
  for (std::size_t k = 0; k < count; ++k) {
    largest = std::max(largest, model.covariance(static_cast<int>(k * count + k)));
    correlations = correlations && factors.values[k * count + k] == 1;
  }
  if (correlations)
    throw InvalidInput("INVALID_ARGUMENT",
                       "--factor-covariance has ones on its diagonal; give covariances, not correlations");
  const bool has_specific_risk = std::ranges::any_of(
      model.assets(), [](const v1::AssetExposures& entry) { return entry.specific_risk() >= kLeastVolatility / 2; });
  if (in_percent && (largest < std::pow(kLeastVolatility, 2) || !has_specific_risk)) {
    throw InvalidInput("INVALID_ARGUMENT",
                       "the numbers of {} are too small to be annual and in percent; give both files in one unit, and "
                       "leave out --risk-in-percent for fractions",
                       has_specific_risk ? "--factor-covariance" : "--specific-risk");
  }
}

}  // namespace

std::vector<Option> BeliefOptions::options() {
  return {input_file("--covariance", &covariance_, "A file of your own annual covariances"),
          input_file("--exposures", &exposures_, "Your own factor model: each asset's exposure to each factor"),
          input_file("--factor-covariance", &factor_covariance_, "The factors' annual covariances"),
          input_file("--specific-risk", &specific_risk_, "Each asset's annual specific volatility"),
          {"--risk-in-percent", &risk_in_percent_, "In those files a volatility of 20% is 20, and its variance 400"},
          input_file("--expected-returns", &expected_returns_, "A file of asset,return for a year"),
          input_file("--views", &views_, R"(A JSON file: {"views": [{"weights": {...}, "annual_return": ...}]})"),
          {"--cash-rate", &cash_rate_, "What cash earns in a year, as a fraction"}};
}

void BeliefOptions::read_into(v1::Beliefs& beliefs) const {
  if (!views_.empty()) read_json(views_, beliefs);
  if (!covariance_.empty()) {
    const files::NamedMatrix matrix = files::read_matrix(files::read_table(covariance_));
    beliefs.mutable_covariance_assets()->Assign(matrix.assets.begin(), matrix.assets.end());
    beliefs.clear_covariance();
    for (const double value : matrix.values) beliefs.add_covariance(risk_in_percent_ ? value / 1e4 : value);
  }
  if (!exposures_.empty() || !factor_covariance_.empty() || !specific_risk_.empty())
    read_factor_model(*beliefs.mutable_factor_model());
  if (!expected_returns_.empty()) {
    const auto returns = files::read_named_values(files::read_table(expected_returns_),
                                                  {"return", "expectedreturn", "annualreturn", "mean", "mu"});
    for (const auto& [asset, value] : returns) (*beliefs.mutable_expected_returns())[asset] = value;
  }
  if (cash_rate_) beliefs.set_annual_cash_rate(*cash_rate_);
}

// An asset that only one of the two files has is left out, and is refused by the server if the portfolio needs it.
void BeliefOptions::read_factor_model(v1::FactorModel& model) const {
  if (exposures_.empty() || factor_covariance_.empty() || specific_risk_.empty()) {
    throw InvalidInput("INVALID_ARGUMENT",
                       "a factor model needs all of --exposures, --factor-covariance and --specific-risk");
  }
  const double unit = risk_in_percent_ ? 0.01 : 1;
  const files::NamedMatrix factors = files::read_factor_covariance(files::read_table(factor_covariance_));
  model.Clear();
  model.mutable_factors()->Assign(factors.assets.begin(), factors.assets.end());
  for (const double value : factors.values) model.add_covariance(value * unit * unit);
  const auto specific = files::read_specific_risk(files::read_table(specific_risk_), unit);
  for (const auto& [asset, exposures] : files::read_exposures(files::read_table(exposures_), factors.assets)) {
    const auto risk = specific.find(asset);
    if (risk == specific.end()) continue;
    v1::AssetExposures& entry = *model.add_assets();
    entry.set_asset(asset);
    entry.mutable_exposures()->Assign(exposures.begin(), exposures.end());
    entry.set_specific_risk(risk->second);
  }
  if (!model.assets().empty()) check_units(model, factors, risk_in_percent_);
}

}  // namespace ballast::cli
