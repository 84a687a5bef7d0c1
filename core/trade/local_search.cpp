#include "core/trade/local_search.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/base/cancellation.h"

namespace ballast::trade {
namespace {

/// A move must remove this share of its own size, or of the violation, or it is not progress.
constexpr double kLeastProgress = 0.02;
/// A repair is meant to close a gap of a few lots. Past these, a wider margin is the quicker way.
constexpr int kMaxRepairMoves = 300;
constexpr Index kMaxAssetsForPairRepair = 40;
/// The work of an improvement, in pairs of moves looked at: about a fifth of a second. Checking a pair against a
/// constraint counts as a few. Up to several hundred assets the search ends long before.
constexpr std::int64_t kMaxWork = 60'000'000;
constexpr std::int64_t kWorkPerConstraint = 3;
constexpr std::int64_t kWorkPerCheck = 15;
/// A smaller change in how far the one-lot rule is broken is rounding error.
constexpr double kNoOvershoot = 1e-13;
/// A move must lower the tracking variance by this share, or it is not worth the search.
constexpr double kLeastGain = 1e-5;
/// No move is finer than this amount, a cent in ten thousand, unless a whole lot is. It keeps fractional shares from
/// being moved a millionth at a time.
constexpr double kFinestFractionalMove = 1e-6;

/// Each asset's next trade down and up, at least `size` away.
std::vector<Move> neighbours(const Candidate& candidate, double size, Index pinned) {
  std::vector<Move> moves;
  for (Index i = 0; i < candidate.trades().size(); ++i) {
    if (i == pinned) continue;
    for (const int direction : {-1, 1})
      moves.push_back(candidate.move_to(i, candidate.grid().step(i, candidate.trades()[i], direction, size)));
  }
  return moves;
}

/// Makes the move, or pair of them, that adds the least distance for the violation that it removes. False if none
/// helps. A variance is of the order of a lot squared and an overshoot of a lot, so the one-lot rule comes first.
bool make_best_repair(Candidate& candidate, double size, bool in_pairs, Index pinned) {
  const double of_assets = candidate.asset_violations();
  const double violation = candidate.violation();
  const std::vector<Move> moves = neighbours(candidate, size, pinned);
  double best = kInfinity;
  std::pair<Move, Move> choice;
  const auto consider = [&](const Move& first, const Move& second) {
    const double removed = violation - of_assets - candidate.violation_after(first, second);
    if (!(removed > kLeastProgress * std::min(violation, std::abs(first.change)))) return;
    const double added =
        first.overshoot + second.overshoot + candidate.added_variance(first) + candidate.added_variance(second);
    if (added / removed >= best) return;
    best = added / removed;
    choice = {first, second};
  };
  for (const Move& first : moves) {
    if (first.change == 0) continue;
    if (!in_pairs) {
      consider(first, {});
      continue;
    }
    // The second move is the smallest, or one that offsets the first.
    for (const Move& second : moves) {
      if (second.asset == first.asset) continue;
      consider(first, second);
      const double offsetting = candidate.grid().step(second.asset, candidate.trades()[second.asset],
                                                      second.change > 0 ? 1 : -1, std::abs(first.change));
      if (offsetting != second.trade) consider(first, candidate.move_to(second.asset, offsetting));
    }
  }
  candidate.make(choice.first);
  candidate.make(choice.second);
  return best < kInfinity;
}

class Improvement {
 public:
  Improvement(Candidate& candidate, Index pinned)
      : candidate_(candidate),
        grid_(candidate.grid()),
        pinned_(pinned),
        check_work_(kWorkPerCheck + kWorkPerConstraint * std::ssize(grid_.problem().constraints)) {}

  /// Sweeps the assets with moves of at least `size`, until none helps. Unless `may_switch`, no order is added or
  /// dropped.
  void run(double size, bool may_switch) {
    size_ = size;
    may_switch_ = may_switch;
    moves_.assign(2 * grid_.size(), {});
    for (Index i = 0; i < grid_.size(); ++i) refresh(i);
    for (bool improved = true; improved && work_ < kMaxWork;) {
      check_cancellation();
      improved = false;
      list_partners();
      for (std::size_t k = 0; k < moves_.size() && work_ < kMaxWork; ++k) {
        if (moves_[k].change == 0 || moves_[k].overshoot > kNoOvershoot || !make_best_with(moves_[k])) continue;
        improved = true;
        list_partners();
      }
    }
  }

 private:
  void refresh(Index i) {
    const bool fractional = grid_.account().positions[i].board_lot == kFractionalLot;
    const double size = fractional ? std::max(size_, kFinestFractionalMove) : size_;
    for (const int side : {0, 1}) {
      const double trade = grid_.step(i, candidate_.trades()[i], 2 * side - 1, size);
      const bool switches = (trade == 0) != (candidate_.trades()[i] == 0);
      const bool allowed =
          i != pinned_ && (may_switch_ || !switches) && grid_.asset_violation(i, trade, grid_.value_after_costs()) == 0;
      moves_[2 * i + side] = allowed ? candidate_.move_to(i, trade) : Move{};
    }
  }

  /// A move that breaks the one-lot rule further is a partner only while some other can mend it.
  void list_partners() {
    double most_mended = 0;
    for (const Move& move : moves_) most_mended = std::max(most_mended, -move.overshoot);
    partners_.clear();
    for (const Move& move : moves_) {
      if (move.change != 0 && move.overshoot <= most_mended + kNoOvershoot)
        partners_.push_back({move, candidate_.added_variance(move)});
    }
    work_ += 4 * std::ssize(moves_);
  }

  /// Makes `first`, alone or with its best partner, if that is an improvement which keeps the limits.
  bool make_best_with(const Move first) {
    const forecast::RiskModel& risk = grid_.problem().risk;
    const double own_variance = candidate_.added_variance(first);
    double best_overshoot = 0;
    double best_variance = -kLeastGain * candidate_.tracking_variance() - 1e-30;
    std::optional<Move> best;
    const auto consider = [&](const Move& second, double variance) {
      const double overshoot = first.overshoot + second.overshoot;
      if (overshoot > best_overshoot + kNoOvershoot ||
          (overshoot >= best_overshoot - kNoOvershoot && variance >= best_variance))
        return;
      work_ += check_work_;
      if (candidate_.violation_after(first, second) > 0) return;
      best = second;
      best_overshoot = std::min(overshoot, best_overshoot);
      best_variance = variance;
    };
    consider({}, own_variance);
    for (const auto& [second, variance] : partners_) {
      if (second.asset != first.asset)
        consider(second, own_variance + variance +
                             2 * first.change * second.change * risk.covariance(second.asset, first.asset));
    }
    work_ += std::ssize(partners_);
    return best && make_if_feasible(first, *best);
  }

  bool make_if_feasible(const Move& first, const Move& second) {
    const double first_was = candidate_.trades()[first.asset];
    const double second_was = candidate_.trades()[second.asset];
    candidate_.make(first);
    candidate_.make(second);
    work_ += 8 * grid_.size();
    if (candidate_.violation() > 0) {
      candidate_.make(candidate_.move_to(second.asset, second_was));
      candidate_.make(candidate_.move_to(first.asset, first_was));
      return false;
    }
    refresh(first.asset);
    refresh(second.asset);
    return true;
  }

  Candidate& candidate_;
  const TradeGrid& grid_;
  Index pinned_;
  std::int64_t check_work_;
  std::int64_t work_ = 0;
  double size_ = 0;
  bool may_switch_ = true;
  std::vector<Move> moves_;                        // Two for each asset.
  std::vector<std::pair<Move, double>> partners_;  // With the variance that each would add.
};

}  // namespace

bool repair(Candidate& candidate, Index pinned) {
  for (int moves = 0; moves < kMaxRepairMoves; ++moves) {
    const double violation = candidate.violation();
    if (violation == 0) return true;
    // A move is first sized to remove a share of the violation, which matters where lots are tiny, and then made one
    // lot.
    if (make_best_repair(candidate, violation / 4, false, pinned) || make_best_repair(candidate, 0, false, pinned))
      continue;
    // With an asset pinned this is one trial of many, and not worth the pairs.
    if (pinned >= 0 || candidate.trades().size() > kMaxAssetsForPairRepair ||
        !make_best_repair(candidate, 0, true, pinned))
      return false;
  }
  return candidate.violation() == 0;
}

// Where the minimum trade is many lots, or a limit has pushed positions many lots away, coarse moves come first.
void improve(Candidate& candidate, Index pinned) {
  const TradeGrid& grid = candidate.grid();
  double coarsest = grid.min_trade_amount();
  double finest = kInfinity;
  for (Index i = 0; i < grid.size(); ++i) {
    coarsest = std::max(coarsest, grid.overshoot(i, candidate.trades()[i]) / 4);
    finest = std::min(finest, std::max(grid.lot_amount(i), kFinestFractionalMove));
  }
  Improvement improvement(candidate, pinned);
  // With a minimum trade, the orders that there are get their best sizes before one is weighed against having none.
  for (const bool may_switch : {false, true}) {
    if (!may_switch && grid.min_trade_amount() == 0) continue;
    for (double size = coarsest; size > 2 * finest;) {
      improvement.run(size, may_switch);
      size /= 3;
    }
    improvement.run(0, may_switch);
  }
}

}  // namespace ballast::trade
