#include "core/trade/outside.h"

#include <algorithm>
#include <format>

#include "core/base/cancellation.h"
#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/spelling.h"
#include "core/base/text.h"

namespace ballast::trade {
namespace {

/// Adds up each asset's rows. The sum has a value only if they all have one, in one currency.
std::map<std::string, Holding> outside_totals(const Account& account, const std::vector<std::string>& universe) {
  std::map<std::string, Holding> totals;
  for (const auto* list : {&account.holdings, &account.open_orders}) {
    for (const Holding& row : *list) {
      if (index_of(universe, row.asset)) continue;
      Holding& total =
          totals.try_emplace(row.asset, Holding{.asset = row.asset, .value = 0, .value_currency = row.value_currency})
              .first->second;
      total.shares += row.shares;
      const bool adds = total.value && row.value && total.value_currency == row.value_currency;
      total.value = adds ? std::optional(*total.value + *row.value) : std::nullopt;
    }
  }
  std::erase_if(totals, [](const auto& entry) { return entry.second.shares == 0; });
  return totals;
}

/// Left alone under its broker's spelling, the asset would be bought a second time under the stored one.
void check_not_misspelt(const std::string& asset, const std::vector<std::string>& universe) {
  SpellingSearch search(asset);
  for (const std::string& name : universe) search.consider(name);
  if (const auto meant = search.variant()) {
    throw NotFound("UNKNOWN_ASSET", "the account holds {}, for which there are no prices; did you mean {}?",
                   quote(asset), quote(*meant))
        .with("asset", asset)
        .with("suggestion", *meant);
  }
}

void check_may_leave(const Account& account, const mandate::Mandate& mandate, const std::string& asset) {
  if (account.outside == Outside::refuse) {
    throw Refused("HOLDING_OUTSIDE_UNIVERSE",
                  "the account holds {}, which is not among the assets; add it, or say whether to sell or to keep "
                  "such holdings",
                  quote(asset))
        .with("asset", asset)
        .with("field", "outside_holdings");
  }
  if (account.outside == Outside::sell &&
      std::ranges::count(mandate.frozen, asset) + std::ranges::count(mandate.do_not_sell, asset) > 0) {
    throw Refused("INFEASIBLE", "{} is outside the universe and so would be sold, but the mandate forbids that",
                  quote(asset));
  }
}

std::string describe(const Holding& kept) {
  if (!kept.value) return printable(kept.asset);
  return std::format("{} at {:.2f}{}{}", printable(kept.asset), *kept.value, kept.value_currency.empty() ? "" : " ",
                     kept.value_currency);
}

}  // namespace

OutsideHoldings sort_outside(const Account& account, const std::vector<std::string>& universe,
                             const mandate::Mandate& mandate, const Pricing& pricing) {
  const std::set<std::string> futures = futures_of(account);
  for (const std::string& asset : futures) {
    if (!index_of(universe, asset)) continue;
    throw Refused("NOT_AN_ASSET", "{} is held as a future, which is not bought with cash; leave it out of the assets",
                  quote(asset))
        .with("asset", asset);
  }
  OutsideHoldings outside;
  std::vector<std::string> kept;
  std::vector<std::string> kept_futures;
  for (auto& [asset, total] : outside_totals(account, universe)) {
    check_cancellation();
    const bool is_future = futures.contains(asset);
    if (!is_future && !pricing.replay && !pricing.history.find(asset) && !account.quotes.contains(asset) &&
        !account.confirmed_assets.contains(asset))
      check_not_misspelt(asset, universe);
    if (!is_future) check_may_leave(account, mandate, asset);
    if (!is_future && account.outside == Outside::sell) {
      outside.sold[asset] = total.shares;
      continue;
    }
    (is_future ? kept_futures : kept).push_back(describe(total));
    outside.kept.push_back(std::move(total));
  }
  if (!kept.empty())
    outside.notes.push_back("Kept, and left out of the account's value, weights and limits: " + listed(kept) + ".");
  if (!kept_futures.empty()) {
    outside.notes.push_back(
        "Futures keep the value that the holdings give, and are left out of the account's value, weights and limits: " +
        listed(kept_futures) + ".");
  }
  return outside;
}

}  // namespace ballast::trade
