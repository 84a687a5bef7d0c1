#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/forecast/risk_model.h"
#include "core/mandate/mandate.h"

// The check that ends every decision. It reads the mandate as the caller wrote it, and includes neither the compiled
// constraints nor any solver, so that a fault in those cannot hide itself here.
namespace ballast::mandate {

/// A change of portfolio. The vectors follow `assets`, which is sorted.
struct PortfolioChange {
  std::span<const std::string> assets;
  const Vector& before;   ///< As shares of the account before costs,
  const Vector& trades;   ///< as are these.
  const Vector& after;    ///< As shares of the account after costs.
  double liquidated = 0;  ///< The weight of the holdings outside `assets` that are sold.
  /// The share of the account that was set aside for a cash buffer. Raising it does not count as trading.
  double cash_reserve = 0;
  /// Whether these are orders in board lots. They leave a little cash, so a fixed net weight is then only a ceiling,
  /// and one that the mandate does not state is no limit. Under a band, cash may drift likewise.
  bool rounded = false;
};

/// The limits, by name, that the change passes by more than kLimitTolerance.
[[nodiscard]] std::vector<std::string> breaches(const Mandate& mandate, const DefaultLimits& defaults,
                                                const PortfolioChange& change, const forecast::RiskModel& risk);

/// Withholds the decision, by throwing InternalError, if there are any `faults`.
void require_none(const std::vector<std::string>& faults);

}  // namespace ballast::mandate
