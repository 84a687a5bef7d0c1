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
  double job_bytes;  ///< The memory that one job may take.

  /// Throws TooLarge, with `advice`, if a job would take more.
  void require_room(double bytes, const char* advice) const {
    if (bytes <= job_bytes) return;
    throw TooLarge("TOO_LARGE", "the job would take about {:.0f} MB, and the trainer has {:.0f} MB for one; {}",
                   bytes / 1e6, job_bytes / 1e6, advice);
  }
};

inline constexpr const char* kSmallerTraining = "lower steps, assets or batch";

// Each does one attempt at a job of its kind, and releases the job unless it throws.

/// Trains, or resumes; judges the model; stores it; and promotes it if that was asked and it passed.
void run_training(const Workshop& workshop, const store::Job& job, Attempt& attempt);

void run_backtest(const Workshop& workshop, const store::Job& job, Attempt& attempt);

/// Queues as many trials as may run, and lets go of the job until one ends.
void run_tuning(const Workshop& workshop, const store::Job& job, Attempt& attempt);

}  // namespace ballast::server
