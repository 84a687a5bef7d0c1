#pragma once

#include "core/service/trainer/attempt.h"

namespace ballast::service {

/// Queues as many trials as may run, and leaves the job waiting until one of them ends. Once all have ended, it ends
/// the job with the trials ranked.
void run_tuning(const TrainerContext& context, const store::Job& job, Attempt& attempt);

}  // namespace ballast::service
