#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/evaluate/gate.h"
#include "core/learn/training.h"
#include "core/service/trainer/attempt.h"
#include "core/service/training_request.h"

namespace ballast::service {

/// How a model was trained and judged, as it is stored with the model. The Model message documents each field.
struct TrainingSummary {
  const TrainingRequest& request;
  const learn::TrainingResult& trained;
  std::int64_t price_revision;
  std::string device;
  std::uint64_t checksum;
  evaluate::GateVerdict verdict;
  std::optional<std::int64_t> judged_against;
  std::vector<std::string> notes;
};

/// Throws TooLarge if the training would take more memory than one job may.
void require_training_memory(const TrainerContext& context, const TrainingRequest& request);

/// Trains or resumes, judges the model and stores it. It is promoted if that was asked and it passed the gate.
void run_training(const TrainerContext& context, const store::Job& job, Attempt& attempt);

}  // namespace ballast::service
