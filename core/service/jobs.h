#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/service/context.h"
#include "core/store/jobs.h"
#include "core/store/models.h"
#include "core/store/requests.h"

// Starting, reading and cancelling jobs. A request is checked at the call, so that what a trainer would refuse later is
// refused at once. The job then uses the prices that were current at the call.
namespace ballast::service {

struct JobReport {
  store::Job job;
  std::optional<store::Model> model;  ///< What a training job made, or a tuning job's best trial.
};

[[nodiscard]] EncodedReply start_training(const Context& context, const store::Call& call,
                                          const TrainingRequest& request);
[[nodiscard]] EncodedReply start_tuning(const Context& context, const store::Call& call, const TuningRequest& request);

/// A backtest is stored as its caller sent it, which is `encoded_request`.
[[nodiscard]] EncodedReply start_backtest(const Context& context, const store::Call& call,
                                          const BacktestJobRequest& request, const std::string& encoded_request);

/// Cancels the job and its trials, unless they have ended. Throws NotFound.
[[nodiscard]] EncodedReply cancel_job(const Context& context, const store::Call& call, std::int64_t id);

/// Throws NotFound.
[[nodiscard]] JobReport get_job(const Context& context, std::int64_t id);

/// The jobs without their results.
[[nodiscard]] std::vector<store::Job> list_jobs(const Context& context, const store::Page& page);

}  // namespace ballast::service
