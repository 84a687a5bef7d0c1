#include "core/market/units.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/currency.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::market {
namespace {

/// A ratio counts as hundredfold from 80 to 125. That leaves room for dividends and a day's real move, and leaves out
/// the neighbouring sizes of split, 75 and 150.
constexpr double kHundredfoldTolerance = 1.25;

/// No contract is smaller or larger, and within these bounds no value overflows.
constexpr double kSmallestMultiplier = 1e-9;
constexpr double kLargestMultiplier = 1e9;

/// Removes the hundredfold steps in the adjusted closes from `first` on, by rescaling what comes before each.
void mend_adjusted_closes(std::vector<Row>& rows, Date first) {
  double factor = 1;
  for (std::size_t i = rows.size(); i-- > 1;) {
    if (rows[i].date >= first) factor *= hundredfold(rows[i].adjusted / (rows[i - 1].adjusted * factor));
    rows[i - 1].adjusted *= factor;
  }
}

/// Rescales each plain close that is a hundredfold away from where its adjusted close and the later rows put it.
void mend_plain_closes(std::vector<Row>& rows) {
  double later = std::isnan(rows.back().close) ? 1 : rows.back().close / rows.back().adjusted;
  for (Row& row : std::views::reverse(rows)) {
    if (std::isnan(row.close)) continue;
    row.close /= hundredfold(row.close / row.adjusted / later);
    later = row.close / row.adjusted;
  }
}

}  // namespace

std::string declared_currency(const std::string& name, const std::string& given, const std::string& stored) {
  if (given.empty() || given == stored) return stored;
  const std::optional<PriceUnit> unit = parse_price_unit(given);
  if (!unit) {
    throw InvalidInput("INVALID_CURRENCY",
                       "the currency of {} is given as {}; use an ISO 4217 code such as USD, or GBp for pence", name,
                       quote(given))
        .with("asset", name);
  }
  if (unit == parse_price_unit(stored)) return stored;
  return unit->size == 1 ? unit->currency : given;
}

void check_multiplier(const std::string& name, Kind kind, std::optional<double> multiplier) {
  if (!multiplier) return;
  if (kind != Kind::asset)
    throw InvalidInput("NOT_AN_ASSET", "{} cannot be held, so it has no multiplier", name).with("asset", name);
  if (!(*multiplier >= kSmallestMultiplier && *multiplier <= kLargestMultiplier)) {
    throw InvalidInput("INVALID_ARGUMENT", "the multiplier of {} is {}; it must be from {} to {}", name, *multiplier,
                       kSmallestMultiplier, kLargestMultiplier)
        .with("asset", name);
  }
}

std::optional<double> unit_ratio(const std::string& from, const std::string& to) {
  const std::optional<PriceUnit> given = parse_price_unit(from);
  const std::optional<PriceUnit> wanted = parse_price_unit(to);
  if (!given || !wanted) return 1;
  return given->currency == wanted->currency ? std::optional(given->size / wanted->size) : std::nullopt;
}

void scale_prices(SeriesToImport& series, double factor) {
  if (factor == 1) return;
  for (Row& row : series.rows) {
    row.adjusted *= factor;
    row.close *= factor;
  }
  for (CorporateAction& action : series.actions) action.dividend *= factor;
}

double hundredfold(double ratio) {
  for (const double factor : {100.0, 0.01}) {
    if (ratio >= factor / kHundredfoldTolerance && ratio <= factor * kHundredfoldTolerance) return factor;
  }
  return 1;
}

bool is_unsettled_unit(const Alert& alert) {
  return alert.kind == AlertKind::unit && !alert.accepted;
}

bool currency_explains(const std::string& currency, double ratio) {
  const std::optional<PriceUnit> unit = parse_price_unit(currency);
  return unit && !minor_unit_of(unit->currency).empty() && (unit->size == 1) == (ratio < 1);
}

void follow_unit_change(SeriesInfo& info, double ratio) {
  if (const std::optional<PriceUnit> unit = parse_price_unit(info.currency); unit && info.multiplier != ratio) {
    const std::string other(unit->size == 1 ? minor_unit_of(unit->currency) : unit->currency);
    if (currency_explains(other, ratio)) {
      info.currency = other;
      return;
    }
  }
  info.multiplier = info.multiplier.value_or(1) / ratio;
}

void settle_unit_alerts(SeriesInfo& info, std::vector<Row>& rows, bool unit_changed) {
  Date first = Date::max();
  for (Alert& alert : info.alerts) {
    if (!is_unsettled_unit(alert)) continue;
    first = std::min(first, alert.date);
    if (unit_changed) {
      alert.accepted = true;
    } else {
      alert = {AlertKind::split, alert.date, alert.until, alert.ratio, false};
    }
  }
  mend_adjusted_closes(rows, first);
  if (unit_changed) mend_plain_closes(rows);
  std::erase_if(info.alerts, [&](const Alert& alert) {
    return (alert.kind == AlertKind::jump || alert.kind == AlertKind::spike) && alert.date >= first &&
           hundredfold(alert.ratio) != 1;
  });
}

}  // namespace ballast::market
