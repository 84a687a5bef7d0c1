#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/allocate/mandate.h"
#include "core/base/matrix.h"

namespace ballast::allocate {

/// lower <= coefficients . weights <= upper
struct Row {
  std::string name;
  Vector coefficients;
  double lower = -kInfinity;
  double upper = kInfinity;
};

/// What a strategy holds where the mandate is silent.
struct Stance {
  bool shorts = false;
  double min_net = 1;
  double max_net = 1;
};

/// A mandate laid over one list of assets. A limit that is not set is infinite.
struct Limits {
  std::vector<std::string> assets;  ///< Sorted by name, so that nothing depends on the caller's order.
  Vector lower;
  Vector upper;
  std::vector<bool> may_buy;
  std::vector<bool> may_sell;
  Vector cost;            ///< For each unit of weight traded.
  std::vector<Row> rows;  ///< The net weight first, and then the groups.
  double max_gross = kInfinity;
  double max_traded = kInfinity;
  double max_volatility = kInfinity;      ///< Annual.
  double max_tracking_error = kInfinity;  ///< Annual.
  Vector benchmark;                       ///< Empty if none is given.
  Vector risk_budgets;                    ///< Empty if none are given; otherwise they sum to one.
  double no_trade_band = 0;

  [[nodiscard]] Index size() const { return lower.size(); }
  [[nodiscard]] const Row& net() const { return rows.front(); }
};

/// Where `name` stands in the sorted `assets`.
[[nodiscard]] std::optional<Index> position_of(std::span<const std::string> assets, std::string_view name);

/// Lays a valid mandate over the sorted `assets`, so that one mandate can serve many portfolios: what it says of
/// other assets has no effect. `reserve` is a share of the account kept as cash on top of the mandate's floor.
[[nodiscard]] Limits resolve(const Mandate& mandate, std::vector<std::string> assets, const Stance& stance = {},
                             double reserve = 0);

/// One month's situation: the limits, what is held, and the risk by which the limits are judged.
/// It refers to its arguments, which must outlive it.
struct Problem {
  /// `liquidated` is the weight of holdings outside the universe that are being sold.
  Problem(const Limits& mandated, const Vector& holdings, const Matrix& monthly_covariance, double liquidated = 0);

  const Limits& limits;
  const Vector& held;
  const Matrix& covariance;
  Vector lower;  ///< The limits' bounds, narrowed by what may not be bought or sold.
  Vector upper;
  /// The most that may be traded within the universe: the cap, plus what it takes to invest or raise cash.
  double tradable;

  [[nodiscard]] Index size() const { return held.size(); }
};

/// The annual volatility of `weights`.
[[nodiscard]] double annual_volatility(const Matrix& monthly_covariance, const Vector& weights);

}  // namespace ballast::allocate
