#pragma once

#include "ballast/v1/job_service.pb.h"
#include "client/cli/connection.h"

namespace ballast::cli {

/// Shows the job's progress until it ends, and returns it. Throws its failure unless it succeeded.
[[nodiscard]] v1::Job wait_for(const Connection& connection, const std::string& job_id);

void print(const v1::Model& model);
void print(const v1::BacktestResult& result);

}  // namespace ballast::cli
