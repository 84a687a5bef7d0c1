#include "core/trade/remedy.h"

#include <cmath>
#include <format>

#include "core/base/errors.h"
#include "core/trade/execution.h"
#include "core/trade/rounding.h"
#include "core/trade/starts.h"

namespace ballast::trade {
namespace {

/// Whether the account could come near enough to its target if it were `times` as large and had this minimum trade.
bool would_do(const TradeGrid& grid, const Target& target, double times, double min_trade_value) {
  PricedAccount larger = grid.account();
  for (Position& position : larger.positions) position.shares *= times;
  larger.cash = times * larger.value * (1 - grid.problem().held.sum());
  larger.liquidations.clear();
  larger.value *= times;
  larger.min_trade_value = min_trade_value;
  const TradeGrid larger_grid(grid.problem(), larger, target);
  // No rounding is nearer than the nearest, which spares the search where it has no chance.
  const Vector nearest = traded_amounts(larger_grid, round_to_nearest(larger_grid)) + grid.problem().held;
  if ((nearest - grid.wanted()).lpNorm<1>() > 2 * kMostMisplaced) return false;
  const auto near_enough = [&](const std::optional<Vector>& trades) {
    return trades && execute(larger_grid, *trades).misplaced <= kMostMisplaced;
  };
  // The quick search keeps a hopeless size cheap, and the full one makes the claim true.
  return near_enough(round_quickly(larger_grid)) && near_enough(round_to_lots(larger_grid));
}

/// The round figure, one, two or five times a power of ten, that comes next above `value`, or below it.
double next_round_figure(double value, int direction) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  double next = direction > 0 ? 10 * power : power / 2;
  for (const double figure : {power, 2 * power, 5 * power}) {
    if ((figure - value) * direction > 0 && (next - figure) * direction > 0) next = figure;
  }
  return next;
}

}  // namespace

void refuse_with_remedy(const char* reason, const std::string& problem, const TradeGrid& grid, const Target& target) {
  constexpr int kMostFigures = 18;  // Six powers of ten.
  const PricedAccount& account = grid.account();
  const auto first_that_does = [&](double figure, int direction, const auto& does) -> std::string {
    for (int tried = 0; tried < kMostFigures; ++tried) {
      figure = next_round_figure(figure, direction);
      if (does(figure)) return figure < 1 ? std::format("{:g}", figure) : std::format("{:.0f}", figure);
    }
    return {};
  };
  const double minimum = account.min_trade_value;
  const auto does_at_size = [&](double size) { return would_do(grid, target, size / account.value, minimum); };
  const auto does_at_minimum = [&](double smaller) { return would_do(grid, target, 1, smaller); };
  const std::string size = first_that_does(account.value, 1, does_at_size);
  const std::string smaller = minimum > 0 && does_at_minimum(0) ? first_that_does(minimum, -1, does_at_minimum) : "";

  std::string remedy = size.empty() ? "" : "an account of " + size + " would do";
  if (!smaller.empty()) {
    remedy += (size.empty() ? "use" : ", and so would") + (" a minimum trade of " + smaller);
  } else {
    remedy += std::string(size.empty() ? "" : "; or ") + "allow fractional shares" +
              (minimum > 0 ? " and smaller trades" : "");
  }
  throw Refused(reason, "{}; {}", problem, remedy)
      .with("sufficient_value", size)
      .with("sufficient_min_trade_value", smaller);
}

}  // namespace ballast::trade
