#pragma once

#include <stop_token>

#include "ballast/v1/job_service.pb.h"
#include "client/cli/connection.h"

namespace ballast::cli {

/// Shows the job's progress until it ends, and returns it. Throws its failure unless it succeeded. If a stop is
/// requested of `cancellation`, it cancels the job and throws InterruptedByUser.
[[nodiscard]] v1::Job wait_for(const Connection& connection, const std::string& job_id,
                               const std::stop_token& cancellation = {});

/// Prints the job's state, and its failure or its result.
void print(const GlobalOptions& globals, const v1::Job& job);

/// Waits for the job and prints it. Throws if it did not succeed, or if its model was to be promoted and was not.
void follow(const GlobalOptions& globals, const Connection& connection, const std::string& job_id);

/// The job's state as a lower-case word.
[[nodiscard]] std::string state_of(const v1::Job& job);

}  // namespace ballast::cli
