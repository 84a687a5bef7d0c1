#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "core/base/matrix.h"
#include "core/mandate/cost_model.h"
#include "core/market/conversion.h"

namespace ballast::evaluate {

/// A row for each of `days` and a column for each asset: its last adjusted close by that day over its last by the day
/// before, which for the first is `start`.
///
/// An asset that has an entry in `rates` also moves with that exchange rate, whether or not its own market is open.
[[nodiscard]] RowMatrix daily_growth(std::span<const market::SeriesPtr> assets, Date start, std::span<const Date> days,
                                     std::span<const market::DailyRatesPtr> rates = {});

/// The inverse Herfindahl index, (sum |x|)^2 / sum x^2: the number of equal shares that are as concentrated.
[[nodiscard]] inline double effective_number(const Vector& shares) {
  return shares.isZero(0) ? 0 : shares.lpNorm<1>() * shares.lpNorm<1>() / shares.squaredNorm();
}

struct Turnover {
  double traded;  ///< Buys plus sells, as a share of the portfolio.
  double cost;    ///< Likewise.
};

/// A portfolio that drifts with prices and pays for its trades. Backtests and live tracks both run on it.
///
/// Time is cut into periods by `close_period`: a backtest's are months, and a track's are days.
class Simulator {
 public:
  /// A trade's cost is paid by every holding alike, at the end of its period; or by the cash, at once.
  enum class Payer : std::uint8_t { all, cash };

  /// What the weights leave of one is cash.
  explicit Simulator(Vector weights) : amounts_(std::move(weights)), cash_(1 - amounts_.sum()) {}

  [[nodiscard]] Vector weights() const { return amounts_ / wealth_; }

  [[nodiscard]] double net_weight() const { return 1 - cash_ / wealth_; }
  /// Since the period's start, after costs.
  [[nodiscard]] double period_growth() const { return growth_ * wealth_ - costs_owed_; }

  /// Whether the portfolio has lost all its capital in this period.
  [[nodiscard]] bool ruined() const { return wealth_ <= 0; }

  /// Takes up `target` at no cost, as the opening purchase does.
  void open(const Vector& target);

  Turnover trade_to(const Vector& target, const mandate::CostModel& costs, Payer payer = Payer::all);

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
