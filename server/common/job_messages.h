#pragma once

#include "ballast/v1/job_service.pb.h"
#include "core/service/job_result.h"
#include "core/service/jobs.h"
#include "core/service/tuning_request.h"

namespace ballast::server {

[[nodiscard]] service::TrainingRequest from_message(const v1::StartTrainingRequest& message);
[[nodiscard]] service::TuningRequest from_message(const v1::StartTuningRequest& message);

[[nodiscard]] v1::StartTrainingRequest to_message(const service::TrainingRequest& request);
[[nodiscard]] v1::StartTuningRequest to_message(const service::TuningRequest& request);

/// The fields of a job's message that only its trainer knows. They are stored as its result.
[[nodiscard]] v1::Job to_message(const service::JobResult& result);

/// A stored job's message, without its model.
[[nodiscard]] v1::Job to_message(const store::Job& job);

[[nodiscard]] v1::Job to_message(const service::JobReport& report);

}  // namespace ballast::server
