#pragma once

#include <exception>
#include <string>

#include "core/base/errors.h"

namespace ballast::service {

/// An error as a value, for a failure that is part of a result: one account of a batch, or a job.
struct Failure {
  Fault fault = Fault::internal;
  std::string reason;
  std::string message;
  ErrorFields fields;
};

/// An exception that is not an Error counts as an internal fault.
[[nodiscard]] Failure to_failure(const std::exception& exception);

}  // namespace ballast::service
