#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/mandate/cost_model.h"
#include "core/mandate/mandate.h"

namespace ballast::mandate {

/// The functions of the weights w that a constraint can bound. Solvers know these, and none of the mandate's keys.
enum class Measure : std::uint8_t {
  weighted_sum,  ///< vector . w
  gross,         ///< sum |w_i|
  traded,        ///< sum |w_i - held_i|
  volatility,    ///< The annual volatility of w - vector.
};

/// lower <= measure(w) <= upper. Only a weighted sum has a lower bound, and only it may have an infinite upper one.
struct Constraint {
  Measure measure;
  std::string subject;  ///< What is bounded, in words, such as "tracking error" or "group 'banks'".
  const char* key;      ///< The mandate's key for the upper bound.
  Vector vector;
  double lower = -kInfinity;
  double upper = kInfinity;
  double allowance = 0;  ///< The part of `upper` that was added to the limit that the mandate states.

  [[nodiscard]] double stated_limit() const { return upper - allowance; }
};

/// The upper bound on the gross or the traded weight; infinite if there is none.
[[nodiscard]] double cap_on(const std::vector<Constraint>& constraints, Measure measure);

[[nodiscard]] Constraint volatility_cap(Index assets, double limit);

/// A mandate compiled for one list of assets. It does not depend on the holdings, so a backtest compiles it once.
struct CompiledMandate {
  std::vector<std::string> assets;  ///< Sorted by name, so that nothing depends on the caller's order.
  Vector min_weights;
  Vector max_weights;
  std::vector<bool> may_buy;
  std::vector<bool> may_sell;
  /// Every limit on more than one asset: first the net weight, which is always there, and then those that are set.
  std::vector<Constraint> constraints;
  CostModel costs;
  Vector benchmark;                     ///< Empty if none is given.
  Vector risk_budgets;                  ///< Empty if none are given; otherwise they sum to one.
  std::optional<double> no_trade_band;  ///< Unset, like the next, if it is not given or is zero.
  std::optional<double> relative_band;
  bool states_min_net = false;  ///< If not, the floor on the net weight is the strategy's aim, and not a limit.
  double cash_reserve = 0;      ///< As given to `compile`.

  [[nodiscard]] const Constraint& net() const { return constraints.front(); }
  [[nodiscard]] bool has_bands() const { return no_trade_band || relative_band; }
};

/// Compiles a valid mandate for the sorted `assets`. What it says of other assets has no effect, so that one mandate
/// can serve many portfolios. `cash_reserve` is a share of the account to keep as cash on top of the mandate's floor.
[[nodiscard]] CompiledMandate compile(const Mandate& mandate, std::vector<std::string> assets,
                                      const DefaultLimits& defaults = {}, double cash_reserve = 0);

}  // namespace ballast::mandate
