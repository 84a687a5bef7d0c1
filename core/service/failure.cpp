#include "core/service/failure.h"

namespace ballast::service {

Failure to_failure(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception))
    return {error->fault(), error->reason(), error->what(), error->fields()};
  const std::string message = exception.what();
  // Only the first line is kept, because LibTorch appends a backtrace.
  return {Fault::internal, "INTERNAL", message.substr(0, message.find('\n'))};
}

}  // namespace ballast::service
