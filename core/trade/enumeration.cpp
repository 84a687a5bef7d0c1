#include <algorithm>
#include <cmath>

#include "core/trade/exact_search.h"

namespace ballast::trade {
namespace {

/// Listing this many takes a few milliseconds. Without a minimum trade it covers fifteen assets.
constexpr double kMaxCombinations = 32768;

/// The trades of asset `i` that keep the one-lot rule, nearest first; none if there are more than `most`.
std::vector<double> choices_of(const TradeGrid& grid, Index i, double most) {
  const double exact = grid.trade_to(i, grid.wanted()[i]);
  if (grid.is_exact(i)) return {grid.nearest(i, exact)};
  std::vector<double> choices;
  if (grid.window(i) > most * grid.lot_amount(i) || grid.window(i) > 1000 * grid.lot_amount(i)) return choices;
  const double below = grid.snap(i, exact, -1);
  for (const int direction : {-1, 1}) {
    double trade = direction < 0 ? below : grid.step(i, below, 1);
    while (grid.overshoot(i, trade) == 0) {
      choices.push_back(trade);
      trade = grid.step(i, trade, direction);
    }
  }
  std::ranges::stable_sort(choices, {}, [&](double trade) { return std::abs(trade - exact); });
  return choices;
}

class Enumeration {
 public:
  Enumeration(Candidate candidate, const std::vector<std::vector<double>>& choices)
      : candidate_(std::move(candidate)), choices_(choices) {
    Vector trades(std::ssize(choices));
    for (Index i = 0; i < trades.size(); ++i) {
      trades[i] = choices[i].front();
      if (choices[i].size() > 1) open_.push_back(i);
    }
    candidate_.set_trades(trades);
  }

  std::optional<Vector> run() {
    if (candidate_.violation() == 0) keep();
    if (!open_.empty()) visit(0);
    return best_;
  }

 private:
  void keep() {
    best_ = candidate_.trades();
    least_variance_ = candidate_.tracking_variance();
  }

  /// Tries every choice of the open assets from `depth` on. The last one's are judged without being made, unless they
  /// are better. A tie goes to the choice that was met first, which is the nearer.
  void visit(std::size_t depth) {
    const Index i = open_[depth];
    for (const double trade : choices_[i]) {
      const Move move = candidate_.move_to(i, trade);
      if (depth + 1 < open_.size()) {
        candidate_.make(move);
        visit(depth + 1);
      } else if (candidate_.tracking_variance() + candidate_.added_variance(move) < (1 - 1e-9) * least_variance_) {
        candidate_.make(move);
        if (candidate_.violation() == 0) keep();
      }
    }
  }

  Candidate candidate_;
  const std::vector<std::vector<double>>& choices_;
  std::vector<Index> open_;  // The assets that have more than one choice.
  std::optional<Vector> best_;
  double least_variance_ = kInfinity;
};

}  // namespace

std::optional<Vector> round_by_enumeration(Candidate candidate) {
  const TradeGrid& grid = candidate.grid();
  // A step costs time in proportion to the assets, so beyond a few dozen there is room for fewer.
  double room = kMaxCombinations * std::min(1.0, 32.0 / static_cast<double>(grid.size()));
  std::vector<std::vector<double>> choices;
  for (Index i = 0; i < grid.size(); ++i) {
    room /= static_cast<double>(choices.emplace_back(choices_of(grid, i, room)).size());
    if (choices.back().empty() || room < 1) return std::nullopt;
  }
  return Enumeration(std::move(candidate), choices).run();
}

}  // namespace ballast::trade
