#pragma once

#include <cstdint>
#include <format>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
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

/// The particulars of a failure, such as `asset` or `date`, for a program to act on without reading the message.
using ErrorFields = std::map<std::string, std::string>;

/// A failure, with a stable `reason` and fields for programs, and a message for people.
///
/// The message speaks of the request, and names no flag or command: each client adds its own hint.
class Error : public std::runtime_error {
 public:
  /// `reason` must be a string literal.
  Error(Fault fault, const char* reason, const std::string& message);
  Error(const Error&) noexcept = default;
  Error& operator=(const Error&) noexcept = default;
  ~Error() override;

  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] const char* reason() const { return reason_; }
  [[nodiscard]] const ErrorFields& fields() const { return *fields_; }

 protected:
  /// Formats out of line, which spares every file that throws from compiling the standard library's formatters.
  Error(Fault fault, const char* reason, std::string_view format, std::format_args arguments);
  void set_field(const char* name, std::string_view value);

 private:
  Fault fault_;
  const char* reason_;
  std::shared_ptr<ErrorFields> fields_;  // Shared, so that copying an exception cannot throw.
};

template <Fault kFault>
class ErrorOf : public Error {
 public:
  template <class... Arguments>
  ErrorOf(const char* reason, std::format_string<Arguments...> message, Arguments&&... arguments)
      : Error(kFault, reason, message.get(), std::make_format_args(arguments...)) {}

  /// Adds a field: `throw Refused("STALE_PRICE", "...").with("asset", name)`.
  [[nodiscard]] ErrorOf with(const char* name, std::string_view value) && {
    set_field(name, value);
    return *this;
  }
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
