#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/errors.h"
#include "core/forecast/cache.h"
#include "core/mandate/mandate.h"

namespace ballast::learn {

/// The algorithm whose models forecast risk and read the regime.
inline constexpr const char* kNsrdmm = "nsrdmm";

/// A trained model, loaded for serving. It is immutable, and may be used from any thread.
class Model {
 public:
  virtual ~Model() = default;
};

struct Proposal {
  Vector weights;
  std::optional<forecast::Regime> regime;
  std::string note;
};

/// A model that proposes weights.
class Policy : public Model {
 public:
  /// `held` is all zero for an account in cash. Throws Refused if the view does not suit the model.
  [[nodiscard]] virtual Proposal propose(forecast::ForecastCache& market, const Vector& held) const = 0;
  [[nodiscard]] virtual mandate::DefaultLimits default_limits() const { return {}; }
  /// The number of assets that it was trained on. Some policies take no other.
  [[nodiscard]] virtual int assets() const = 0;
};

/// The mean of an exploratory mean-variance policy: the amounts held are `direction` x (w - wealth), where w is the
/// Lagrange multiplier of the target.
struct FeedbackRule {
  Vector direction;      ///< The amount of each asset to hold for each unit by which wealth is short of w.
  double annual_return;  ///< What `direction` is expected to earn over cash in a year.
  double years;          ///< The length of the history from which that return was estimated.
};

/// A model that invests toward a target for wealth, in any assets.
class GoalPolicy : public Model {
 public:
  [[nodiscard]] virtual FeedbackRule feedback_rule(const market::MarketView& view,
                                                   const forecast::RiskModel& risk) const = 0;
};

struct ScenarioOptions {
  int months = 1;
  int paths = 5000;
  std::uint64_t seed = 0;
};

/// For each path, the final value of one unit of wealth and its maximum drawdown.
struct Scenarios {
  std::vector<double> growth;
  std::vector<double> drawdowns;
  forecast::Forecast start;  ///< The forecast of the first month.
};

/// A model of the market itself, for any assets.
class WorldModel : public Model, public forecast::Forecaster {
 public:
  /// Daily paths of a portfolio that keeps `weights`.
  [[nodiscard]] virtual Scenarios simulate(const market::MarketView& view, const Vector& weights,
                                           const ScenarioOptions& options) const = 0;
};

inline void require_daily(const market::MarketView& view) {
  if (view.frequency() != market::Frequency::daily) {
    throw Refused("NEEDS_DAILY_PRICES", "learned strategies need daily prices, and these are {}",
                  to_string(view.frequency()));
  }
}

}  // namespace ballast::learn
