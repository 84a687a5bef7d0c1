#include "core/allocate/no_trade_band.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"

namespace ballast::allocate {
namespace {

/// Each refusal costs a solve and a diagnosis. After this many, the remaining small trades are made.
constexpr int kMaxRefusals = 40;

}  // namespace

Vector with_no_trade_band(const mandate::Problem& problem, const Allocator& allocator) {
  Vector weights = allocator(problem);
  const double band = problem.mandate.no_trade_band;
  if (band == 0) return weights;
  mandate::Problem narrowed = problem;
  std::vector<bool> required(problem.size(), false);
  int refusals = 0;
  for (Index batch = problem.size(); refusals < kMaxRefusals;) {
    std::vector<std::pair<double, Index>> small;
    for (Index i = 0; i < problem.size(); ++i) {
      const double trade = std::abs(weights[i] - problem.held[i]);
      const bool may_stay = problem.held[i] >= problem.lower[i] && problem.held[i] <= problem.upper[i];
      if (!required[i] && may_stay && trade > 0 && trade < band) small.emplace_back(trade, i);
    }
    if (small.empty()) break;
    std::ranges::sort(small);
    small.resize(std::min(std::ssize(small), batch));
    mandate::Problem trial = narrowed;
    for (const auto& [trade, i] : small) trial.lower[i] = trial.upper[i] = problem.held[i];
    try {
      weights = allocator(trial);
      narrowed.lower = trial.lower;
      narrowed.upper = trial.upper;
    } catch (const Refused&) {  // Some of these trades are needed, so the smaller half is tried next.
      ++refusals;
      required[small.front().second] = small.size() == 1;
      batch = std::max<Index>(1, std::ssize(small) / 2);
    }
  }
  return weights;
}

}  // namespace ballast::allocate
