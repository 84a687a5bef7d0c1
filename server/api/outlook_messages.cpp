#include "server/api/outlook_messages.h"

#include "server/common/convert.h"

namespace ballast::server {

service::RegimeHistoryRequest from_message(const v1::GetRegimeHistoryRequest& message) {
  return {.model = message.model(),
          .assets = to_vector(message.assets()),
          .from = optional_date("from_date", message.from_date()),
          .to = optional_date("to_date", message.to_date()),
          .currency = message.currency()};
}

service::SimulateScenariosRequest from_message(const v1::SimulateScenariosRequest& message) {
  return {.model = message.model(),
          .weights = to_map(message.weights()),
          .as_of = optional_date("as_of", message.as_of()),
          .horizon_months = if_nonzero(message.horizon_months()),
          .paths = if_nonzero(message.paths()),
          .seed = message.seed(),
          .in_sample = message.in_sample(),
          .currency = message.currency()};
}

v1::GetRegimeHistoryResponse to_message(const service::RegimeHistory& history) {
  v1::GetRegimeHistoryResponse reply;
  reply.set_model_id(std::to_string(history.model_id));
  for (const service::RegimeMonth& month : history.months) {
    v1::RegimeMonth& message = *reply.add_months();
    message.set_date(to_string(month.date));
    *message.mutable_regime() = to_message(month.regime);
    message.set_in_sample(month.in_sample);
  }
  return reply;
}

v1::SimulateScenariosResponse to_message(const service::SimulatedScenarios& scenarios) {
  const auto& outlook = scenarios.outlook;
  v1::SimulateScenariosResponse reply;
  reply.set_model_id(std::to_string(scenarios.model_id));
  reply.set_mean_return(outlook.mean_return);
  reply.set_volatility(outlook.volatility);
  for (const strategy::TailRisk& risk : outlook.risks) {
    v1::TailRisk& message = *reply.add_risks();
    message.set_confidence(risk.confidence);
    message.set_value_at_risk(risk.value_at_risk);
    message.set_cvar(risk.cvar);
    message.set_max_drawdown(risk.max_drawdown);
  }
  if (outlook.regime) *reply.mutable_regime() = to_message(*outlook.regime);
  reply.set_in_sample(outlook.in_sample);
  reply.mutable_notes()->Assign(outlook.notes.begin(), outlook.notes.end());
  return reply;
}

}  // namespace ballast::server
