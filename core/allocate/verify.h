#pragma once

#include <string>
#include <vector>

#include "core/allocate/limits.h"

namespace ballast::allocate {

/// No accepted decision breaks a limit by more than this share of the account.
inline constexpr double kLimitTolerance = 1e-8;

/// A portfolio to be judged.
struct Outcome {
  const Vector& weights;
  const Vector& trades;  ///< As weights of the account before costs.
  /// Rounding to lots leaves a little cash, so a net weight that the mandate fixes is then only a ceiling.
  bool rounded = false;
};

/// The limits, by name, that the outcome breaks. This is the check that ends every decision, and shares no code with
/// the optimisers.
[[nodiscard]] std::vector<std::string> broken_limits(const Problem& problem, const Outcome& outcome);

/// The limits, by name, that the weights reach. Being fully invested and holding none of an asset are not listed.
[[nodiscard]] std::vector<std::string> binding_limits(const Problem& problem, const Vector& weights);

/// Whether the weights lie within the problem's own bounds, and meet every other limit to within rounding error.
[[nodiscard]] bool satisfies(const Problem& problem, const Vector& weights);

/// Throws InternalError, naming the limits, if the outcome breaks any.
void verify(const Problem& problem, const Outcome& outcome);

}  // namespace ballast::allocate
