#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/date.h"

namespace ballast::evaluate {

/// What a decision had a named portfolio hold. Series are given by id, so that a rename does not lose them.
struct Allocation {
  std::vector<std::int64_t> series;
  std::vector<double> weights;
  double forecast_volatility = 0;       ///< Annual.
  double cost_rate = 0;                 ///< For each unit of weight traded.
  Date start;                           ///< It is held from this day's close.
  std::string currency;                 ///< The decision's base currency, if it had one.
  std::vector<std::string> currencies;  ///< Of each series, as the decision took it. Empty if all are in the base.
};

/// A portfolio's or its benchmark's state at one close. A figure that has too little history behind it is NaN.
struct Standing {
  double growth = 1;
  double drawdown = 0;
  double sharpe = 0;      ///< Over the last twelve months.
  double volatility = 0;  ///< Over the last three.
  double traded = 0;      ///< Since the point before.
};

struct TrackPoint {
  Date date;
  Standing own;
  Standing equal_weight;
  double forecast_volatility = 0;  ///< Over the same days as `volatility`.
};

}  // namespace ballast::evaluate
