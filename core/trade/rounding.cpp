#include "core/trade/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/trade/exact_search.h"
#include "core/trade/local_search.h"
#include "core/trade/starts.h"

namespace ballast::trade {
namespace {

/// To be worth orders, trades must cut the tracking error by this share and by a basis point. Costs change the account
/// a little between one request and the next, and without such a threshold that alone could call for new orders.
constexpr double kLeastRelativeGain = 0.04;
constexpr double kLeastGain = 1e-4;
/// Tracking errors within this share of each other are a tie.
constexpr double kTie = 1e-3;
/// A target nearer than this to the holdings in every asset, a cent in a hundred thousand, differs by a solver's error.
constexpr double kDust = 1e-7;
/// Trying the other rounding of each of this many assets takes a few milliseconds.
constexpr Index kMostAssetsToVary = 40;
/// The margins, in lots, that are tried in turn. Rounding n trades moves a sum by about sqrt(n / 12) lots, which the
/// last covers for 2,000 assets without any repair.
constexpr std::array kMargins = {0.0, 0.5, 1.5, 4.0, 12.0, 40.0};

double tracking_error(const Candidate& candidate) {
  return forecast::annualise_variance(candidate.tracking_variance());
}

bool is_better(const Candidate& one, const Candidate& other) {
  const double gap = one.overshoot() - other.overshoot();
  return std::abs(gap) > 1e-12 ? gap < 0 : one.tracking_variance() < other.tracking_variance();
}

/// Sets the candidate to some trades near the target that keep the limits, if it finds any.
bool find_feasible(Candidate& candidate) {
  const TradeGrid& grid = candidate.grid();
  const auto repairs = [&](const Vector& start) {
    candidate.set_trades(start);
    return repair(candidate);
  };
  for (const double margin : kMargins) {
    if (repairs(round_with_margin(grid, margin, false))) return true;
    if (margin > 0 && repairs(round_with_margin(grid, margin, true))) return true;
  }
  if (repairs(round_to_nearest(grid))) return true;
  const std::optional<Vector> found = round_by_integer_program(grid);
  return (found && repairs(*found)) || repairs(Vector::Zero(grid.size()));
}

/// Leaves a local optimum by rounding one asset the other way, or with a minimum trade by adding or dropping its order,
/// and letting the rest adjust. Each trial is a whole search, so it suits only a few dozen assets.
void try_other_roundings(Candidate& best) {
  const TradeGrid& grid = best.grid();
  const bool has_minimum = grid.min_trade_amount() > 0;
  if (grid.size() > (has_minimum ? kMostAssetsToVary / 2 : kMostAssetsToVary)) return;
  for (Index i = 0; i < grid.size(); ++i) {
    const double trade = best.trades()[i];
    const int toward_target = grid.amount(i, trade) < grid.wanted()[i] ? 1 : -1;
    const Move move = best.move_to(i, has_minimum && trade != 0 ? 0 : grid.step(i, trade, toward_target));
    if (move.overshoot > 0 || grid.lot_amount(i) + grid.min_trade_amount() < kDust) continue;
    Candidate trial = best;
    trial.make(move);
    if (!repair(trial, i)) continue;
    improve(trial, i);
    if (!is_better(trial, best)) continue;
    improve(trial);
    best = std::move(trial);
  }
}

/// Whether the trades keep the one-lot rule about as well as `best` does. Costs move its edge a little.
bool is_as_near(const Candidate& candidate, const Candidate& best) {
  const TradeGrid& grid = candidate.grid();
  // Rounding one large lot changes the costs, and so every weight, by over a hundredth of a small lot.
  const double slack = grid.problem().costs.is_free() ? 0.005 : 0.015;
  double overshoot = 0;
  for (Index i = 0; i < grid.size(); ++i)
    overshoot += std::max(0.0, grid.overshoot(i, candidate.trades()[i]) - slack * grid.window(i));
  return overshoot <= 1.05 * best.overshoot();
}

}  // namespace

std::optional<Vector> round_quickly(const TradeGrid& grid) {
  Candidate candidate(grid);
  candidate.set_trades(round_with_margin(grid, 0, false));
  return repair(candidate) ? std::optional(candidate.trades()) : std::nullopt;
}

std::optional<Vector> round_to_lots(const TradeGrid& grid) {
  const Candidate holdings(grid);
  const bool may_stay = holdings.violation() == 0;
  if (may_stay && (grid.wanted() - grid.problem().held).cwiseAbs().maxCoeff() < kDust) return holdings.trades();

  Candidate best = holdings;
  const std::optional<Vector> exact = round_by_enumeration(holdings);
  if (exact) {
    best.set_trades(*exact);
  } else {
    if (!find_feasible(best)) return std::nullopt;
    improve(best);
  }
  Candidate plain = holdings;
  plain.set_trades(round_by_largest_remainder(grid));
  const bool plain_is_feasible = plain.violation() == 0;
  if (!exact && plain_is_feasible && is_better(plain, best)) {
    best = plain;
    improve(best);
  }
  if (!exact) try_other_roundings(best);

  const double present = tracking_error(holdings);
  const bool plain_beats_holdings =
      plain_is_feasible && plain.overshoot() == 0 && present > (1 + kTie) * tracking_error(plain);
  if (!may_stay || !is_as_near(holdings, best) || plain_beats_holdings) return best.trades();

  // A local search may end elsewhere each time, so the holdings are compared with what it makes of them.
  Candidate rival = exact ? best : holdings;
  if (!exact) improve(rival);
  const double gain = present - tracking_error(rival);
  if (gain <= std::max(kLeastRelativeGain * tracking_error(rival), kLeastGain)) return holdings.trades();
  return is_better(rival, best) ? rival.trades() : best.trades();
}

}  // namespace ballast::trade
