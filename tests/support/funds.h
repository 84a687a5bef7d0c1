#pragma once

#include <gmock/gmock.h>

#include "tests/support/known_risk.h"
#include "tests/support/models.h"

// A few independent funds whose risk is known, with storms planted in the stock funds.
namespace ballast::test {

/// From `from` until `to`, the stock funds' returns are `scale` times their usual size.
struct Storm {
  Date from;
  Date to;
  double scale = 3;
};

inline Storm storm_now(double scale = 3) {
  return {day("2023-10-01"), kRiskDate, scale};
}

/// Eight years of BILL (0.3% a year), BOND (5%), GOLD (15%), STOCK (16%) and WORLD (18%).
inline market::PriceHistory funds(const std::vector<Storm>& storms = {},
                                  market::Frequency frequency = market::Frequency::daily) {
  const std::vector<Date> dates = exchange_days(0, 8);
  const auto ends_period = [&](std::size_t t) {
    if (frequency == market::Frequency::daily || t + 1 == dates.size()) return true;
    if (frequency == market::Frequency::monthly) return dates[t + 1] > month_end(dates[t]);
    return std::chrono::weekday(dates[t + 1]).iso_encoding() <= std::chrono::weekday(dates[t]).iso_encoding();
  };
  std::vector<market::Change> changes;
  for (const auto& [name, volatility] :
       {std::pair("BILL", 0.003), {"BOND", 0.05}, {"GOLD", 0.15}, {"STOCK", 0.16}, {"WORLD", 0.18}}) {
    Vector returns = shocks(dates.size(), volatility, changes.size());
    for (const Storm& storm : storms) {
      for (Index t = 0; volatility > 0.15 && t < returns.size(); ++t)
        returns[t] *= dates[t] >= storm.from && dates[t] <= storm.to ? storm.scale : 1;
    }
    changes.push_back({.info = {.id = std::ssize(changes) + 1, .name = name, .frequency = frequency}});
    const std::vector<market::Row> rows = compound(dates, returns);
    for (std::size_t t = 0; t < rows.size(); ++t) {
      if (ends_period(t)) changes.back().rows.push_back(rows[t]);
    }
  }
  return market::PriceHistory().with(1, std::move(changes));
}

/// The default strategy with learning off.
inline strategy::RebalanceRequest unlearned(std::vector<std::string> assets, strategy::ModelPortfolio target = {}) {
  return {.assets = std::move(assets),
          .as_of = kRiskDate,
          .strategy = strategy::kDefaultWithoutLearning,
          .target = std::move(target)};
}

/// An account that holds these amounts, in fractional shares that cost 1.
inline trade::Account account_worth(const std::map<std::string, double>& amounts, double cash = 0) {
  trade::Account account{.cash = cash, .lot_shares = 0};
  for (const auto& [asset, amount] : amounts) {
    account.holdings.push_back({asset, amount});
    account.quotes[asset] = 1;
  }
  confirm_quotes(account);
  return account;
}

inline auto has_note(const std::string& words) {
  return ::testing::Contains(::testing::HasSubstr(words));
}

}  // namespace ballast::test
