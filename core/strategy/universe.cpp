#include "core/strategy/universe.h"

#include <tuple>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::strategy {

void check_asset_count(std::size_t count) {
  if (count > kMostAssets)
    throw TooLarge("TOO_MANY_ASSETS", "the portfolio has {} assets; the limit is {}", count, kMostAssets);
}

std::vector<market::SeriesPtr> universe(const market::PriceHistory& history, std::vector<std::string> names) {
  check_asset_count(names.size());
  std::ranges::sort(names);
  return history.assets(names);
}

std::vector<std::string> names_of(const std::vector<market::SeriesPtr>& assets) {
  std::vector<std::string> names;
  names.reserve(assets.size());
  for (const market::SeriesPtr& series : assets) names.push_back(series->name());
  return names;
}

void check_mandate(const mandate::Mandate& mandate, const market::PriceHistory& history,
                   const std::vector<std::string>& also_known) {
  mandate::validate(mandate);
  for (const std::string& name : mandate::named_assets(mandate)) {
    if (history.find(name) || std::ranges::find(also_known, name) != also_known.end()) continue;
    try {
      std::ignore = history.get(name);
    } catch (const NotFound& error) {  // a misspelt name would otherwise lift its limit
      NotFound in_mandate(error.reason(), "mandate: {}", error.what());
      for (const auto& [field, value] : error.fields()) in_mandate = std::move(in_mandate).with(field.c_str(), value);
      throw NotFound(in_mandate);
    }
  }
}

std::optional<std::string> price_only_note(const std::vector<market::SeriesPtr>& assets, Date until) {
  std::vector<std::string> names;
  for (const market::SeriesPtr& series : assets) {
    const std::vector<market::Alert>& alerts = series->info().alerts;
    const auto unadjusted = std::ranges::find_if(alerts, [&](const market::Alert& alert) {
      return alert.kind == market::AlertKind::unadjusted && !alert.accepted && alert.date <= until;
    });
    if (series->info().price_only) {
      names.push_back(series->name());
    } else if (unadjusted != alerts.end()) {
      names.push_back(series->name() + " (on days appended since " + to_string(unadjusted->date) + ")");
    }
  }
  if (names.empty()) return std::nullopt;
  return "Price-only, so their returns lack dividends: " + listed(names, names.size()) + ".";
}

}  // namespace ballast::strategy
