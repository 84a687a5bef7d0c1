#include "client/cli/cash_rate.h"

#include <algorithm>

#include "core/base/currency.h"
#include "core/base/text.h"

namespace ballast::cli {

std::string cash_rate_name(const std::string& currency) {
  if (currency.empty()) return "CASH_RATE";
  const auto unit = parse_price_unit(currency);
  if (!unit || unit->size != 1) {
    throw InvalidInput("INVALID_ARGUMENT", "--currency is {}; with --cash-rate give an ISO 4217 code such as GBP",
                       quote(currency));
  }
  return "CASH_RATE_" + unit->currency;
}

void name_as_cash_rate(const std::string& path, const std::string& name, files::PriceFile& file) {
  std::vector<std::string> names;
  for (const files::PriceSeries& column : file.series) names.push_back(quote(column.asset));
  if (names.size() > 1) {
    throw InvalidInput("INVALID_FILE", "{} has {}; --cash-rate takes one series, which --price-column can name", path,
                       listed(names));
  }
  files::PriceSeries& column = file.series.front();
  std::vector<double> rates = column.values[column.values[files::kAdjusted].empty() ? files::kClose : files::kAdjusted];
  // The range shows a file of fractions or of prices for what it is.
  const auto [lowest, highest] = std::ranges::minmax(rates);
  file.layout = std::format("the rate that cash earns, from {:g}% to {:g}% a year", lowest, highest);
  column.asset = name;
  column.price_only.reset();
  column.values = {std::move(rates)};
}

}  // namespace ballast::cli
