#include "server/common/convert.h"

#include <grpc/status.h>

namespace ballast::server {
namespace {

/// A field may repeat what a caller sent, and gRPC's clients refuse a status of more than a few kilobytes. No valid
/// name is this long, so a longer value is left out.
constexpr std::size_t kLongestField = 256;

grpc_status_code code_of(Fault fault) {
  switch (fault) {
    case Fault::invalid_input:
      return GRPC_STATUS_INVALID_ARGUMENT;
    case Fault::not_found:
      return GRPC_STATUS_NOT_FOUND;
    case Fault::conflict:
      return GRPC_STATUS_ALREADY_EXISTS;
    case Fault::refused:
      return GRPC_STATUS_FAILED_PRECONDITION;
    case Fault::too_large:
      return GRPC_STATUS_RESOURCE_EXHAUSTED;
    case Fault::interrupted:
      return GRPC_STATUS_ABORTED;
    case Fault::cancelled:
      return GRPC_STATUS_CANCELLED;
    case Fault::unauthenticated:
      return GRPC_STATUS_UNAUTHENTICATED;
    case Fault::forbidden:
      return GRPC_STATUS_PERMISSION_DENIED;
    case Fault::unavailable:
      return GRPC_STATUS_UNAVAILABLE;
    case Fault::corrupt:
      return GRPC_STATUS_DATA_LOSS;
    case Fault::internal:
      break;
  }
  return GRPC_STATUS_INTERNAL;
}

}  // namespace

mandate::Mandate from_message(const v1::Mandate& message) {
  mandate::Mandate converted{
      .min_weight = if_set(message.has_min_weight(), message.min_weight()),
      .max_weight = if_set(message.has_max_weight(), message.max_weight()),
      .min_cash = if_set(message.has_min_cash(), message.min_cash()),
      .min_net = if_set(message.has_min_net(), message.min_net()),
      .max_net = if_set(message.has_max_net(), message.max_net()),
      .max_gross = if_set(message.has_max_gross(), message.max_gross()),
      .max_traded = if_set(message.has_max_traded(), message.max_traded()),
      .do_not_buy = to_vector(message.do_not_buy()),
      .do_not_sell = to_vector(message.do_not_sell()),
      .frozen = to_vector(message.frozen()),
      .max_volatility = if_set(message.has_max_volatility(), message.max_volatility()),
      .max_tracking_error = if_set(message.has_max_tracking_error(), message.max_tracking_error()),
      .benchmark = to_map(message.benchmark()),
      .cost_bps = if_set(message.has_cost_bps(), message.cost_bps()),
      .no_trade_band = if_set(message.has_no_trade_band(), message.no_trade_band()),
      .risk_budgets = to_map(message.risk_budgets()),
      .relative_band = if_set(message.has_relative_band(), message.relative_band()),
  };
  for (const v1::AssetRule& rule : message.assets()) {
    converted.assets.push_back({rule.asset(), if_set(rule.has_min_weight(), rule.min_weight()),
                                if_set(rule.has_max_weight(), rule.max_weight()),
                                if_set(rule.has_cost_bps(), rule.cost_bps())});
  }
  for (const v1::Group& group : message.groups()) {
    converted.groups.push_back({group.name(), to_vector(group.assets()), to_vector(group.relative_to()),
                                if_set(group.has_min_weight(), group.min_weight()),
                                if_set(group.has_max_weight(), group.max_weight())});
  }
  return converted;
}

v1::Regime to_message(const forecast::Regime& regime) {
  v1::Regime message;
  message.mutable_latent_mean()->Assign(regime.mean.begin(), regime.mean.end());
  message.mutable_latent_deviation()->Assign(regime.deviation.begin(), regime.deviation.end());
  if (regime.stress) {
    message.set_stress(*regime.stress);
    message.set_label(forecast::stress_label(*regime.stress));
  }
  return message;
}

v1::ModelUse to_message(const std::string& asked_as, const strategy::ModelHandle& model) {
  v1::ModelUse message;
  message.set_asked_as(asked_as);
  if (model.id != 0) message.set_model_id(std::to_string(model.id));
  message.set_last_seen_date(to_string(model.last_seen));
  return message;
}

google::protobuf::Timestamp to_message(store::Timestamp time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  google::protobuf::Timestamp message;
  message.set_seconds(seconds.time_since_epoch().count());
  message.set_nanos(static_cast<int>(std::chrono::nanoseconds(time - seconds).count()));
  return message;
}

v1::Failure to_message(const service::Failure& failure) {
  v1::Failure message;
  message.set_code(code_of(failure.fault));
  message.set_reason(failure.reason);
  message.set_message(failure.message);
  for (const auto& [name, value] : failure.fields) {
    if (value.size() <= kLongestField) (*message.mutable_fields())[name] = value;
  }
  return message;
}

}  // namespace ballast::server
