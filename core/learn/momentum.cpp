#include "core/learn/momentum.h"

#include <array>
#include <cmath>

#include "core/forecast/moments.h"

namespace ballast::learn {
namespace {

using market::kLookback;

/// One, two, three and six months of trading days. A span of s days has the decay 1 - 2 / (s + 1).
constexpr std::array<double, 4> kSpans = {21, 42, 63, 126};

/// A row for each span holding decay^(age + 1), and a last row of ones.
RowMatrix momentum_weights() {
  RowMatrix weights = RowMatrix::Ones(kSpans.size() + 1, kLookback);
  for (Index k = 0; k < std::ssize(kSpans); ++k) {
    const double decay = 1 - 2 / (kSpans[k] + 1);
    weights.row(k) = decay * forecast::Decay(decay).last(kLookback);
  }
  return weights;
}

}  // namespace

// Over L prices, the latest log price less its moving average is the sum over the returns, by age a, of
// r_a (d^(a+1) - d^L) / (1 - d^L).
RowMatrix momentum(const market::MarketView& view) {
  static const RowMatrix weights = momentum_weights();
  const market::Returns returns = view.returns(kLookback);
  const Index rows = returns.values.rows();
  const RowMatrix sums = times(weights.rightCols(rows), returns.values);
  RowMatrix crossovers(view.size(), 2);
  for (Index i = 0; i < view.size(); ++i) {
    Index first = 0;
    while (first < rows && returns.spans(first, i) == 0) ++first;
    const auto lead = [&](Index k) {
      const double tail = std::pow(weights(k, kLookback - 1), rows - first + 1);
      return (sums(k, i) - tail * sums(kSpans.size(), i)) / (1 - tail);
    };
    crossovers.row(i) << lead(1) - lead(0), lead(3) - lead(2);
  }
  return crossovers;
}

}  // namespace ballast::learn
