// The gate's checks of a risk forecast.

#include <cmath>

#include "core/base/errors.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/evaluate/gate_checks.h"
#include "core/evaluate/likelihood.h"

namespace ballast::evaluate {
namespace {

using learn::kMonths;

/// Likelihoods are compared by quarters of a month, which are about weeks.
constexpr Index kWeeksInMonth = 4;
constexpr Index kWeeks = kWeeksInMonth * kMonths;
/// Half a year of trading days, on which every asset of a portfolio must have a return.
constexpr double kFewestDays = 126;

/// Losses of log-likelihood for each asset and day, where learning gains about 0.01. One below the first never fails,
/// one above the second always does, and one between them fails if it is over two standard errors.
constexpr double kNegligibleLoss = 0.003;
constexpr double kLargestLoss = 0.01;
constexpr double kStandardErrors = 2;

/// A model falls back on the default estimator for assets that it does not know. If it nearly always does, the
/// held-out months say nothing about what it does the rest of the time.
constexpr double kLeastLearnedShare = 0.1;

/// Bounds on realised over forecast volatility in the median month.
struct RatioBounds {
  double least;
  double most;
};
constexpr RatioBounds kUsualRatios{0.6, 1.5};
/// In a year that surprises the default estimator too, the bounds stretch to a tenth beyond its ratio, and at most to
/// these.
constexpr RatioBounds kWidestRatios{0.4, 2.5};
constexpr double kRatioMargin = 1.1;

/// Each week's sums over the portfolios.
struct WeeklyFit {
  Vector log_likelihood = Vector::Zero(kWeeks);
  Vector asset_days = Vector::Zero(kWeeks);
};

WeeklyFit weekly_fit(const HeldOutRisks& risks, const HeldOut& held_out) {
  const auto start_of = [&](Index week) {
    if (week == kWeeks) return held_out.dates.back();
    const Date month = held_out.dates[week / kWeeksInMonth];
    return month + (held_out.dates[week / kWeeksInMonth + 1] - month) * (week % kWeeksInMonth) / kWeeksInMonth;
  };
  WeeklyFit sums;
  for (std::size_t p = 0; p < risks.size(); ++p) {
    for (Index week = 0; week < kWeeks; ++week) {
      const ForecastFit fit =
          forecast_fit(risks[p][week / kWeeksInMonth], held_out.portfolios[p].at(start_of(week + 1)), start_of(week));
      sums.log_likelihood[week] += fit.log_likelihood;
      sums.asset_days[week] += fit.asset_days;
    }
  }
  const double days = sums.asset_days.sum() / static_cast<double>(std::ssize(risks) * risks.front().front().size());
  if (days < kFewestDays) {
    throw Refused("GATE_FAILED", "the assets of a portfolio share {:.0f} daily returns, and {} are needed", days,
                  kFewestDays);
  }
  return sums;
}

/// Newey and West's standard error of a sum of these residuals. The portfolios share one history, so a week is one
/// observation, and the weeks of a month share one forecast, so they are correlated up to a month apart.
double error_of_sum(const Vector& residuals) {
  double variance = residuals.squaredNorm();
  for (Index lag = 1; lag <= kWeeksInMonth; ++lag) {
    variance += 2 * (1 - static_cast<double>(lag) / (kWeeksInMonth + 1)) *
                residuals.head(kWeeks - lag).dot(residuals.tail(kWeeks - lag));
  }
  return std::sqrt(variance);
}

Finding compare_likelihood(const HeldOutRisks& own, const HeldOutRisks& other, const HeldOut& held_out) {
  const WeeklyFit fit = weekly_fit(own, held_out);
  const Vector gains = fit.log_likelihood - weekly_fit(other, held_out).log_likelihood;
  const double gain = gains.sum() / fit.asset_days.sum();
  const double error = error_of_sum(gains - gain * fit.asset_days) / fit.asset_days.sum();
  const double allowed = std::clamp(kStandardErrors * error, kNegligibleLoss, kLargestLoss);
  const bool passed = gain >= -allowed;
  std::string reading = gain > kStandardErrors * error ? "better" : "not shown to be better";
  if (!passed) reading = std::format("a loss of over {:.4f}", allowed);
  const double shown = std::round(gain * 1e4) / 1e4 + 0.0;  // The sum turns -0 into 0.
  return {passed,
          std::format("{:+.4f} for each asset and day, with a standard error of {:.4f}: {}", shown, error, reading)};
}

Finding check_learned_share(const HeldOutRisks& risks, const HeldOut& held_out) {
  double learned = 0;
  for (std::size_t p = 0; p < risks.size(); ++p) {
    for (int month = 0; month < kMonths; ++month)
      learned += risks[p][month].dense().isApprox(held_out.default_risks[p][month].dense(), 1e-9) ? 0 : 1;
  }
  const double share = learned / static_cast<double>(risks.size() * kMonths);
  return {share >= kLeastLearnedShare,
          std::format("{:.0f}% of its forecasts differ from the default estimator's, and only those test it; at least "
                      "{} passes",
                      100 * share, percent(kLeastLearnedShare))};
}

/// Realised over forecast volatility of equal weights, in the median month.
double median_ratio(const HeldOutRisks& risks, const HeldOut& held_out) {
  std::vector<double> squares(kMonths, 0);
  for (std::size_t p = 0; p < risks.size(); ++p) {
    for (int month = 0; month < kMonths; ++month) {
      const market::MarketView later = held_out.portfolios[p].at(held_out.dates[month + 1]);
      const double daily = later.returns_since(held_out.dates[month]).values.rowwise().sum().array().square().mean();
      squares[month] +=
          periods_per_month(later.frequency()) * daily / risks[p][month].variance(Vector::Ones(later.size()));
    }
  }
  return std::sqrt(quantile(std::move(squares), 0.5) / static_cast<double>(risks.size()));
}

Finding check_calibration(const HeldOutRisks& risks, const HeldOut& held_out) {
  const double ratio = median_ratio(risks, held_out);
  const double usual = median_ratio(held_out.default_risks, held_out);
  const double least = std::clamp(usual / kRatioMargin, kWidestRatios.least, kUsualRatios.least);
  const double most = std::clamp(usual * kRatioMargin, kUsualRatios.most, kWidestRatios.most);
  return {ratio >= least && ratio <= most,
          std::format("in the median month, volatility was {:.2f} times the forecast ({:.2f} for the default "
                      "estimator); {:.2f} to {:.2f} passes",
                      ratio, usual, least, most)};
}

}  // namespace

void check_forecasts(const forecast::Forecaster& candidate, const forecast::Forecaster* serving,
                     const HeldOut& held_out, GateVerdict& verdict) {
  HeldOutRisks risks;
  add_check(verdict, "learned forecasts", "train on more assets and years, like those that it is to forecast", [&] {
    risks = held_out.forecast(candidate);
    return check_learned_share(risks, held_out);
  });
  if (risks.empty()) return;
  add_check(verdict, "likelihood against the default estimator", "keep to risk=auto, or train on more assets and years",
            [&] { return compare_likelihood(risks, held_out.default_risks, held_out); });
  if (serving != nullptr) {
    add_check(verdict, "likelihood against the serving model", kKeepServingModel,
              [&] { return compare_likelihood(risks, held_out.forecast(*serving), held_out); });
  }
  add_check(verdict, "calibration", "look for bad prices, or train again once more months are stored",
            [&] { return check_calibration(risks, held_out); });
}

}  // namespace ballast::evaluate
