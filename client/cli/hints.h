#pragma once

#include <string>
#include <string_view>

#include "ballast/v1/common.pb.h"
#include "core/base/errors.h"

namespace ballast::cli {

/// Stands for a reason where a job says why its model was not promoted, for which the API has none.
inline constexpr std::string_view kNotPromoted = "NOT_PROMOTED";

/// The server's message, followed by the command or option that mends a failure with this reason and these fields, if
/// there is one. The server's own messages name no command, since it has other callers too.
[[nodiscard]] std::string with_hint(const std::string& message, std::string_view reason, const ErrorFields& fields);

/// The failure's message with its hint.
[[nodiscard]] std::string explain(const v1::Failure& failure);

/// A backtest's note, followed by the command that deals with it, if there is one.
[[nodiscard]] std::string note_with_hint(const std::string& note);

/// The text as one word of a shell command, in quotes if it needs them, and without control characters.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace ballast::cli
