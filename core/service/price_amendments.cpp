#include "core/service/price_amendments.h"

#include <algorithm>
#include <format>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/market/revisions.h"
#include "core/service/catalog.h"
#include "core/service/idempotency.h"
#include "core/store/prices.h"

namespace ballast::service {
namespace {

using Planner = std::function<std::vector<market::Change>(store::Session&, const market::PriceHistory& current)>;

EncodedReply amend(const Context& context, const store::Call& call, const std::string& description,
                   const Planner& plan) {
  return write_once(context, call, [&](store::Session& session) {
    const auto prices = context.catalog.prices_at(session, store::lock_prices(session));
    const std::vector<market::Change> changes = plan(session, *prices);
    if (changes.empty()) return store::Revision{.id = prices->revision(), .description = "nothing changed"};
    store::Revision revision{.id = prices->revision() + 1, .description = description, .caller = call.caller};
    store::add_revision(session, revision, store::pack_changes(changes));
    return revision;
  });
}

}  // namespace

EncodedReply accept_prices(const Context& context, const store::Call& call, const AlertSelection& alerts) {
  if (alerts.all == !alerts.asset.empty() || (alerts.all && alerts.date))
    throw InvalidInput("INVALID_ARGUMENT", "name an asset, with or without a date, or accept all");
  if (alerts.unit_changed.has_value()) {
    if (alerts.all) throw InvalidInput("INVALID_ARGUMENT", "whether a unit changed is said of one asset at a time");
    return amend(context, call,
                 std::format("accepted a {} of {}", *alerts.unit_changed ? "change of unit" : "split", alerts.asset),
                 [&](store::Session&, const market::PriceHistory& prices) {
                   return market::plan_unit_settlement(prices, alerts.asset, *alerts.unit_changed);
                 });
  }
  std::string description = "accepted " + (alerts.all ? "all quarantined prices" : alerts.asset);
  if (alerts.date) description += " " + to_string(*alerts.date);
  return amend(context, call, description, [&](store::Session&, const market::PriceHistory& prices) {
    return market::plan_acceptance(prices, alerts.asset, alerts.date);
  });
}

EncodedReply update_assets(const Context& context, const store::Call& call, const std::vector<std::string>& assets,
                           const market::Declaration& declaration) {
  std::vector<std::string> parts;
  if (!declaration.currency.empty()) parts.push_back("currency " + declaration.currency);
  if (declaration.multiplier) parts.push_back(std::format("multiplier {}", *declaration.multiplier));
  if (declaration.dating == market::Dating::period_start) parts.emplace_back("dates at each period's start");
  if (declaration.dating == market::Dating::day_of_price) parts.emplace_back("dates on the day of the price");
  return amend(context, call, std::format("declared {} for {}", listed(parts), listed(assets)),
               [&](store::Session&, const market::PriceHistory& prices) {
                 return market::plan_declaration(prices, assets, declaration, context.today());
               });
}

EncodedReply rename_asset(const Context& context, const store::Call& call, const std::string& asset,
                          const std::string& new_name) {
  return amend(context, call, std::format("renamed {} to {}", asset, new_name),
               [&](store::Session&, const market::PriceHistory& prices) {
                 return market::plan_rename(prices, asset, new_name);
               });
}

EncodedReply undo_revision(const Context& context, const store::Call& call, std::int64_t revision) {
  if (revision < 1)
    throw InvalidInput("INVALID_ARGUMENT", "price_revision is {}; revisions are counted from 1", revision);
  return amend(context, call, std::format("undid revision {}", revision),
               [&](store::Session& session, const market::PriceHistory& prices) {
                 // The earlier revision is loaded first, because the catalog can then bring it forward by one.
                 const auto before = context.catalog.prices_at(session, std::min(revision - 1, prices.revision()));
                 return market::plan_undo(prices, *before, *context.catalog.prices_at(session, revision));
               });
}

}  // namespace ballast::service
