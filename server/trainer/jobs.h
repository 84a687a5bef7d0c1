#pragma once

#include <string>

#include "server/common/catalog.h"
#include "server/trainer/attempt.h"

namespace ballast::server {

/// What a trainer brings to every job.
struct Workshop {
  store::Database& database;
  Catalog& catalog;
  std::string device;
  int threads;
};

// Each does one attempt at a job of its kind, and releases the job unless it throws.

/// Trains, or resumes; judges the model; stores it; and promotes it if that was asked and it passed.
void run_training(const Workshop& workshop, const store::Job& job, Attempt& attempt);

void run_backtest(const Workshop& workshop, const store::Job& job, Attempt& attempt);

/// Queues as many trials as may run, and lets go of the job until one ends.
void run_tuning(const Workshop& workshop, const store::Job& job, Attempt& attempt);

}  // namespace ballast::server
