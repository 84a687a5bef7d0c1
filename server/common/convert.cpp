#include "server/common/convert.h"

#include <grpc/status.h>

#include "core/store/training.h"

namespace ballast::server {
namespace {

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
  mandate::Mandate mandate{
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
  };
  for (const v1::AssetRule& rule : message.assets()) {
    mandate.assets.push_back({rule.asset(), if_set(rule.has_min_weight(), rule.min_weight()),
                              if_set(rule.has_max_weight(), rule.max_weight()),
                              if_set(rule.has_cost_bps(), rule.cost_bps())});
  }
  for (const v1::Group& group : message.groups()) {
    mandate.groups.push_back({group.name(), to_vector(group.assets()), to_vector(group.relative_to()),
                              if_set(group.has_min_weight(), group.min_weight()),
                              if_set(group.has_max_weight(), group.max_weight())});
  }
  return mandate;
}

evaluate::BacktestRequest from_message(const v1::StartBacktestRequest& message) {
  evaluate::BacktestRequest request{
      .strategies = to_vector(message.strategies()),
      .random_count = message.random_count(),
      .random_size = message.random_size(),
      .seed = message.seed(),
      .from = parse_date("from_date", message.from_date()),
      .to = parse_date("to_date", message.to_date()),
      .cost_bps = if_set(message.has_cost_bps(), message.cost_bps()),
      .lag_days = if_set(message.has_lag_days(), message.lag_days()),
      .mandate = from_message(message.mandate()),
      .cash_series = message.cash_series(),
      .in_sample = message.in_sample(),
      .retrain_every = message.retrain_every_months(),
      .keep_weights = message.detail(),
  };
  for (const v1::Portfolio& portfolio : message.portfolios())
    request.portfolios.push_back(to_vector(portfolio.assets()));
  return request;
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

v1::Failure to_failure(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  v1::Failure failure;
  failure.set_code(code_of(known != nullptr ? known->fault() : Fault::internal));
  failure.set_reason(known != nullptr ? known->reason() : "INTERNAL");
  const std::string_view text = error.what();
  failure.set_message(known != nullptr ? text : text.substr(0, text.find('\n')));  // LibTorch appends a backtrace
  if (known != nullptr) failure.mutable_fields()->insert(known->fields().begin(), known->fields().end());
  return failure;
}

void add_losses(store::Session& session, std::int64_t job, google::protobuf::RepeatedPtrField<v1::LossCurve>& curves) {
  for (const auto& [name, points] : store::load_losses(session, job)) {
    v1::LossCurve& curve = *curves.Add();
    curve.set_name(name);
    for (const store::LossPoint& point : points) {
      curve.add_steps(point.step);
      curve.add_values(point.value);
    }
  }
}

}  // namespace ballast::server
