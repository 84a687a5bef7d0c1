#pragma once

#include <cstdint>
#include <format>
#include <stdexcept>
#include <string>
#include <utility>

namespace ballast {

/// What a caller should do about a failure. The server turns each into one gRPC status.
enum class Fault : std::uint8_t {
  invalid_input,    ///< Change the request.
  not_found,        ///< The thing named does not exist.
  conflict,         ///< The write clashes with an earlier one.
  refused,          ///< The request is well formed, but the prices, models or limits do not allow an answer.
  too_large,        ///< A stated limit of size was passed.
  interrupted,      ///< Someone else took over or changed the state; start again.
  cancelled,        ///< Nobody wants the answer any more.
  unauthenticated,  ///< The caller's token is missing or not valid.
  forbidden,        ///< The caller's role does not allow it.
  unavailable,      ///< Retry later.
  corrupt,          ///< Stored bytes cannot be trusted.
  internal,         ///< A fault in Ballast.
};

/// A failure with a stable `reason` for programs and a message for people.
class Error : public std::runtime_error {
 public:
  /// `reason` must be a string literal.
  Error(Fault fault, const char* reason, const std::string& message)
      : std::runtime_error(message), fault_(fault), reason_(reason) {}

  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] const char* reason() const { return reason_; }

 private:
  Fault fault_;
  const char* reason_;
};

template <Fault kFault>
class ErrorOf : public Error {
 public:
  template <class... Arguments>
  ErrorOf(const char* reason, std::format_string<Arguments...> message, Arguments&&... arguments)
      : Error(kFault, reason, std::vformat(message.get(), std::make_format_args(arguments...))) {}
};

using InvalidInput = ErrorOf<Fault::invalid_input>;
using NotFound = ErrorOf<Fault::not_found>;
using Conflict = ErrorOf<Fault::conflict>;
using Refused = ErrorOf<Fault::refused>;
using TooLarge = ErrorOf<Fault::too_large>;
using Interrupted = ErrorOf<Fault::interrupted>;
using Cancelled = ErrorOf<Fault::cancelled>;
using Unauthenticated = ErrorOf<Fault::unauthenticated>;
using Forbidden = ErrorOf<Fault::forbidden>;
using Unavailable = ErrorOf<Fault::unavailable>;
using Corrupt = ErrorOf<Fault::corrupt>;
using InternalError = ErrorOf<Fault::internal>;

}  // namespace ballast
