#pragma once

#include <span>
#include <utility>

#include "core/base/matrix.h"
#include "core/mandate/cost_model.h"
#include "core/market/conversion.h"

namespace ballast::evaluate {

/// A row for each of `days` and a column for each asset: its adjusted close on that day over its close before, or 1
/// where it has none. `days` must hold every date after `start`, up to their last, on which an asset was quoted.
///
/// An asset that has an entry in `rates` also moves with that exchange rate, whether or not its own market is open.
[[nodiscard]] RowMatrix daily_growth(std::span<const market::SeriesPtr> assets, Date start, std::span<const Date> days,
                                     std::span<const market::DailyRatesPtr> rates = {});

struct Turnover {
  double traded;  ///< Buys plus sells, as a share of the portfolio.
  double cost;    ///< Likewise.
};

/// A portfolio that drifts with prices and pays for its trades. Backtests and live tracks both run on it.
///
/// Time is cut into periods by `close_period`: a backtest's are months, and a track's are days. A trade's cost is paid
/// at the end of its period, out of every holding alike.
class Simulator {
 public:
  /// What the weights leave of one is cash.
  explicit Simulator(Vector weights) : amounts_(std::move(weights)), cash_(1 - amounts_.sum()) {}

  [[nodiscard]] Vector weights() const { return amounts_ / wealth_; }

  /// Whether the portfolio has lost all its capital in this period.
  [[nodiscard]] bool ruined() const { return wealth_ <= 0; }

  /// Takes up `target` at no cost, as the opening purchase does.
  void open(const Vector& target);

  Turnover trade_to(const Vector& target, const mandate::CostModel& costs);

  /// Drops the assets after the first `count`, none of which may be held.
  void keep_first(Index count) { amounts_.conservativeResize(count); }

  /// Moves on a day, in which the assets and cash grow by these factors. Returns the day's return before costs.
  double advance(const Eigen::Ref<const Eigen::RowVectorXd>& growth, double cash_growth = 1);

  /// Returns the period's return after costs, and starts the next. A ruined portfolio starts it in cash.
  double close_period();

 private:
  // These three are in units of the wealth at the last trade, or at the period's start if that is later.
  Vector amounts_;
  double cash_;
  double wealth_ = 1;
  // That unit, and the costs, in units of the wealth at the period's start.
  double growth_ = 1;
  double costs_owed_ = 0;
};

}  // namespace ballast::evaluate
