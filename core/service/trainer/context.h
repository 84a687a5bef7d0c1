#pragma once

#include <chrono>
#include <stop_token>
#include <string>

#include "core/base/errors.h"
#include "core/service/codec.h"
#include "core/store/database.h"

namespace ballast::service {

class Catalog;

/// What a trainer's jobs work with.
struct TrainerContext {
  store::Database& database;
  Catalog& catalog;
  const JobCodec& jobs;
  std::stop_token shutdown;  ///< A stop is requested when the program is asked to end.
  std::chrono::milliseconds lease_length;
  std::string device;
  int threads;            ///< For one job.
  double bytes_per_job;   ///< The memory that one job may take.
  int kept_trajectories;  ///< The number of ended jobs whose trajectories are kept.

  /// Throws TooLarge, with `advice` on what to change, if a job would take more memory than it may.
  void require_memory(double bytes, const char* advice) const {
    if (bytes <= bytes_per_job) return;
    throw TooLarge("TOO_LARGE", "the job would take about {:.0f} MB, and the trainer has {:.0f} MB for one; {}",
                   bytes / 1e6, bytes_per_job / 1e6, advice);
  }
};

}  // namespace ballast::service
