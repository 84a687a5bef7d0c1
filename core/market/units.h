#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/market/revisions.h"

// The units of stored prices: how they are declared, and how a series follows a vendor that changes them.
namespace ballast::market {

/// How the currency `given` is stored for a series that has `stored`, which stays if nothing new is given. Throws
/// InvalidInput for a new text that is no currency.
[[nodiscard]] std::string declared_currency(const std::string& name, const std::string& given,
                                            const std::string& stored);

/// Throws InvalidInput unless the multiplier is unset, or is positive and an asset's.
void check_multiplier(const std::string& name, Kind kind, std::optional<double> multiplier);

/// What a price in the unit `from` is multiplied by to be in `to`: 100 from GBP to GBp. It is 1 if either is not a
/// known currency, and nothing if they are different currencies.
[[nodiscard]] std::optional<double> unit_ratio(const std::string& from, const std::string& to);

/// Multiplies the prices and dividends.
void scale_prices(SeriesToImport& series, double factor);

/// 100 or 0.01 if a ratio of two prices is about that, and otherwise 1.
[[nodiscard]] double hundredfold(double ratio);

/// Whether the alert still waits for the user to say if the unit changed.
[[nodiscard]] bool is_unsettled_unit(const Alert& alert);

/// Whether prices that were multiplied by `ratio`, which is 100 or 0.01, are accounted for by declaring this currency:
/// pence if they rose, and pounds if they fell.
[[nodiscard]] bool currency_explains(const std::string& currency, double ratio);

/// Changes the currency or the multiplier, so that a share keeps its worth when its price is multiplied by `ratio`.
void follow_unit_change(SeriesInfo& info, double ratio);

/// Settles the series' unit alerts, and carries its earlier prices onto the scale of the latest. Unless `unit_changed`,
/// the alerts become splits, and the plain closes stay as they were quoted.
void settle_unit_alerts(SeriesInfo& info, std::vector<Row>& rows, bool unit_changed);

}  // namespace ballast::market
