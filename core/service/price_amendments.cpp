#include "core/service/price_amendments.h"

#include <algorithm>
#include <format>

#include "core/base/errors.h"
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
    store::add_revision(session, revision, changes);
    return revision;
  });
}

}  // namespace

EncodedReply accept_prices(const Context& context, const store::Call& call, const AlertSelection& alerts) {
  if (alerts.all == !alerts.asset.empty() || (alerts.all && alerts.date))
    throw InvalidInput("INVALID_ARGUMENT", "name an asset, with or without a date, or accept all");
  std::string description = "accepted " + (alerts.all ? "all quarantined prices" : alerts.asset);
  if (alerts.date) description += " " + to_string(*alerts.date);
  return amend(context, call, description, [&](store::Session&, const market::PriceHistory& prices) {
    return market::plan_acceptance(prices, alerts.asset, alerts.date);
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
