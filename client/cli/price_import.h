#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/v1/market_data_service.pb.h"
#include "client/cli/command_line.h"

namespace ballast::cli {

/// What `prices import` and `prices set` can both declare of a series.
struct DeclarationOptions {
  std::string currency;
  std::optional<double> multiplier;
  std::string dated;

  /// Adds the flags to a command's options.
  [[nodiscard]] std::vector<Option> added_to(std::vector<Option> options);

  /// Fills a PriceSeries or an UpdateAssetsRequest.
  template <class Message>
  void fill(Message& message) const {
    if (!currency.empty()) message.set_currency(currency);
    if (multiplier) message.set_multiplier(*multiplier);
    if (!dated.empty()) message.set_dating(dated == "start" ? v1::DATING_PERIOD_START : v1::DATING_DAY_OF_PRICE);
  }
};

[[nodiscard]] CommandEntry price_import_command();

}  // namespace ballast::cli
