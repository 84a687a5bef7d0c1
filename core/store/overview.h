#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/date.h"
#include "core/store/database.h"

namespace ballast::store {

struct JobsOverview {
  int queued = 0;
  int running = 0;
  double stalled_seconds = 0;
  double training_progress = 0;
};

struct PortfolioOverview {
  std::string name;
  bool simulated;
  Date decided_on;
  std::optional<double> sharpe;
  std::optional<double> equal_weight_sharpe;
  std::optional<double> drawdown;
  std::optional<double> risk_ratio;
};

/// The ServiceStatus message documents these.
struct Overview {
  JobsOverview jobs;
  std::optional<std::pair<Date, double>> stress;
  std::vector<PortfolioOverview> portfolios;
  int active_portfolios = 0;
  std::optional<PortfolioOverview> longest_undecided;
  std::optional<PortfolioOverview> riskiest;
  std::vector<std::int64_t> series_in_use;
};

/// Lists up to `most` portfolios. A portfolio is active if its last live decision is no earlier than `active_since`.
[[nodiscard]] Overview read_overview(Session& session, Date active_since, int most);

}  // namespace ballast::store
