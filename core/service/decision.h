#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/service/context.h"
#include "core/strategy/rebalance.h"

// What is asked and what is decided, as every use case that makes a decision shares them.
namespace ballast::service {

/// A request as its caller sent it. The RebalanceRequest message documents each field.
struct DecisionRequest {
  strategy::RebalanceRequest
      rebalance;  ///< Its strategy may be empty. Its date and age limit are set from the next two fields.
  std::optional<Date> as_of;
  std::optional<int> max_price_age_days;
  std::string portfolio;
  std::string supersedes;
  bool preview = false;
};

/// Sets the date, the strategy and the age limit of `request.rebalance`, using the defaults where none was given.
void fill_defaults(const Context& context, DecisionRequest& request);

/// An upper bound on the number of assets that the request decides on or tracks.
[[nodiscard]] std::size_t asset_count(const strategy::RebalanceRequest& request);

struct Decision {
  Decision(std::string decision_id, const strategy::RebalanceRequest& request, std::int64_t revision,
           strategy::RebalanceResult decided);

  /// The latest of the assets' price dates.
  [[nodiscard]] Date price_date() const;

  /// The id of an order, counted from 1. It is empty if the decision has no id.
  [[nodiscard]] std::string order_id(int number) const;

  std::string id;  ///< A UUID. It is empty if the decision is not recorded.
  Date as_of;
  std::int64_t price_revision;
  strategy::RebalanceResult result;
  /// Indices into the result's assets: those that the caller named, in that order, and then the others.
  std::vector<Index> positions;
};

}  // namespace ballast::service
