#include "core/base/errors.h"

namespace ballast {

Error::Error(Fault fault, const char* reason, const std::string& message)
    : std::runtime_error(message), fault_(fault), reason_(reason), fields_(std::make_shared<ErrorFields>()) {}

Error::Error(Fault fault, const char* reason, std::string_view format, std::format_args arguments)
    : Error(fault, reason, std::vformat(format, arguments)) {}

Error::~Error() = default;

void Error::set_field(const char* name, std::string_view value) {
  (*fields_)[name] = value;
}

}  // namespace ballast
