#include "server/api/performance_messages.h"

#include <cmath>

namespace ballast::server {
namespace {

v1::TrackSummary to_message(const evaluate::TrackSummary& summary) {
  v1::TrackSummary message;
  message.set_total_return(summary.total_return);
  if (std::isfinite(summary.annual_return)) message.set_annual_return(summary.annual_return);
  if (std::isfinite(summary.volatility)) message.set_volatility(summary.volatility);
  if (std::isfinite(summary.sharpe)) message.set_sharpe(summary.sharpe);
  message.set_max_drawdown(summary.max_drawdown);
  if (summary.drawdown_dates) {
    message.set_drawdown_peak_date(to_string(summary.drawdown_dates->first));
    message.set_drawdown_trough_date(to_string(summary.drawdown_dates->second));
  }
  return message;
}

v1::Standing to_message(const evaluate::Standing& standing) {
  v1::Standing message;
  message.set_growth(standing.growth);
  message.set_drawdown(standing.drawdown);
  if (std::isfinite(standing.sharpe)) message.set_sharpe(standing.sharpe);
  if (std::isfinite(standing.volatility)) message.set_volatility(standing.volatility);
  message.set_traded(standing.traded);
  return message;
}

v1::Track to_message(const evaluate::Track& track, std::size_t decisions) {
  v1::Track message;
  message.set_decisions(static_cast<int>(decisions));
  *message.mutable_portfolio() = to_message(track.own);
  *message.mutable_equal_weight() = to_message(track.equal_weight);
  if (std::isfinite(track.forecast_volatility)) message.set_forecast_volatility(track.forecast_volatility);
  for (const evaluate::TrackPoint& point : track.points) {
    v1::TrackPoint& added = *message.add_points();
    added.set_date(to_string(point.date));
    *added.mutable_portfolio() = to_message(point.own);
    *added.mutable_equal_weight() = to_message(point.equal_weight);
    if (std::isfinite(point.forecast_volatility)) added.set_forecast_volatility(point.forecast_volatility);
  }
  message.set_currency(track.currency);
  message.mutable_notes()->Assign(track.notes.begin(), track.notes.end());
  return message;
}

}  // namespace

v1::GetPerformanceResponse to_message(const service::Performance& performance) {
  const auto& [live, simulated] = performance.allocations;
  v1::GetPerformanceResponse reply;
  reply.set_price_revision(performance.price_revision);
  if (!live.empty()) *reply.mutable_live() = to_message(performance.live, live.size());
  if (!simulated.empty()) *reply.mutable_simulated() = to_message(performance.simulated, simulated.size());
  return reply;
}

}  // namespace ballast::server
