#pragma once

#include "core/mandate/problem.h"

namespace ballast::allocate {

struct BandInputs {
  const Vector& ideal;
  double flow = 0;               ///< Positive after a deposit, and negative after a withdrawal.
  double value_after_costs = 1;  ///< As in Problem. A weight must be inside its band both before costs and after.
};

/// False if the mandate has no band.
[[nodiscard]] bool is_outside_band(const mandate::CompiledMandate& mandate, double ideal, double weight,
                                   bool is_cash = false);

/// The target under the mandate's bands, which are measured from the ideal, with cash counting as an asset.
///
/// A deposit buys what is most underweight, and a withdrawal sells what is most overweight. Whatever is then outside
/// its band or its bounds goes to its ideal, paid for by the assets furthest on the other side. No asset passes its
/// ideal. If that breaks a limit, the nearest weights in squared distance that keep it are taken.
[[nodiscard]] Vector rebalance_to_bands(const mandate::Problem& problem, const BandInputs& inputs);

}  // namespace ballast::allocate
