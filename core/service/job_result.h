#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/service/failure.h"

namespace ballast::service {

/// The Trial message documents each field.
struct TrialResult {
  std::int64_t job_id = 0;
  std::map<std::string, std::string> settings;
  std::optional<double> validation_score;
  std::optional<std::int64_t> model_id;
};

/// How a training or tuning job ended, or why a job of any kind failed. The Job message documents each field.
struct JobResult {
  std::optional<Failure> failure;
  std::optional<std::int64_t> model_id;
  std::string not_promoted;
  std::vector<TrialResult> trials;
};

/// The part of a stored result that the use cases read back.
struct JobResultSummary {
  std::optional<std::int64_t> model_id;
  std::string failure_message;
  std::string not_promoted;
};

}  // namespace ballast::service
