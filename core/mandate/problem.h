#pragma once

#include <string>
#include <vector>

#include "core/forecast/risk_model.h"
#include "core/mandate/constraints.h"

namespace ballast::mandate {

/// The weights that one decision may choose among, as every solver reads them: a bound on each, and a list of
/// constraints. A solver may copy a problem and change both.
///
/// It refers to its constructor's arguments, which must outlive it.
struct Problem {
  /// `liquidated` is the weight of the holdings outside the universe that are being sold.
  ///
  /// Weights are shares of the account after costs. If those leave `value_after_costs` of it, `holdings` are the
  /// present weights divided by that.
  Problem(const CompiledMandate& compiled, const Vector& holdings, const forecast::RiskModel& risk_model,
          double liquidated = 0, double value_after_costs = 1);

  const CompiledMandate& mandate;
  const Vector& held;
  const forecast::RiskModel& risk;
  Vector lower;  ///< The mandate's bounds, narrowed by what may not be bought or sold.
  Vector upper;
  /// The mandate's. The cap on trading is raised by what it takes to invest or raise cash, and lowered by the
  /// liquidation.
  std::vector<Constraint> constraints;
  CostModel costs;

  [[nodiscard]] Index size() const { return held.size(); }
  [[nodiscard]] double cap(Measure measure) const { return cap_on(constraints, measure); }

  /// Lets a strategy keep more cash than it does by default, unless the mandate states a floor on the net weight. Cash
  /// that is not to be invested then no longer raises the cap on trading.
  void lower_net_floor(double floor);

  /// The same problem for orders in board lots. They leave a little cash, so the net weight keeps its floor only if
  /// the mandate states one below the ceiling.
  [[nodiscard]] Problem for_rounding() const;

  /// The same problem with no costs and no cap on trading, whose solution is the ideal.
  [[nodiscard]] Problem without_frictions() const;

 private:
  void set_trading_cap();

  double liquidated_;
  double value_after_costs_;
};

/// The constraint's measure of a portfolio that holds `weights` after making `trades`.
[[nodiscard]] double evaluate(const Constraint& constraint, const forecast::RiskModel& risk, const Vector& weights,
                              const Vector& trades);

/// Whether the weights lie within the problem's bounds, and meet its constraints to within rounding error.
[[nodiscard]] bool is_feasible(const Problem& problem, const Vector& weights);

/// The limits, by name, that the portfolio passes by more than kLimitTolerance.
[[nodiscard]] std::vector<std::string> violated_limits(const Problem& problem, const Vector& weights,
                                                       const Vector& trades);

/// The limits, by name, that the portfolio comes within `room` of. Being fully invested and holding none of an asset
/// are not listed. The default room is well above the error that the solvers leave.
[[nodiscard]] std::vector<std::string> binding_limits(const Problem& problem, const Vector& weights,
                                                      const Vector& trades, double room = 1e-7);

}  // namespace ballast::mandate
