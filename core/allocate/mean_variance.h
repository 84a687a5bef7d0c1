#pragma once

#include "core/mandate/problem.h"

namespace ballast::allocate {

// Returns, variances and costs here are all for one month. Each function honours every limit of the problem, and
// throws Refused, saying why, where that cannot be done.

/// Minimises risk_aversion w'Cw + costs - mean . w. With a mean of zero it is the minimum-variance portfolio.
[[nodiscard]] Vector mean_variance(const mandate::Problem& problem, const Vector& mean, double risk_aversion);

/// The least risky weights that expect at least `target`, when the assets expect `excess` over `cash_rate`.
/// `risk_aversion` weighs their variance against costs.
[[nodiscard]] Vector for_target_return(const mandate::Problem& problem, const Vector& excess, double cash_rate,
                                       double target, double risk_aversion);

/// The weights that expect most, after costs, with an annual volatility of at most `target`.
[[nodiscard]] Vector for_target_volatility(const mandate::Problem& problem, const Vector& mean, double target);

/// Maximises excess . w / volatility, and ignores costs. `excess` is over the cash rate.
[[nodiscard]] Vector max_sharpe(const mandate::Problem& problem, const Vector& excess);

/// Maximises the weighted mean volatility over the portfolio's: the best Sharpe ratio if every asset has the same one.
[[nodiscard]] Vector max_diversification(const mandate::Problem& problem);

}  // namespace ballast::allocate
