#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/store/database.h"

namespace ballast::store {

/// Who made a call that writes, and how to know it again.
struct Call {
  std::string caller;
  std::string request_id;  ///< Empty if the caller gave none; the call is then never matched with another.
  std::uint64_t fingerprint = 0;
};

/// The stored answer to the same call. Throws Conflict if its id was used for another one.
[[nodiscard]] std::optional<std::string> first_answer(Session& session, const Call& call);

/// In a transaction: returns the stored answer if there is one, and otherwise runs `answer` and stores what it returns.
[[nodiscard]] std::string answer_once(Session& session, const Call& call, const std::function<std::string()>& answer);

}  // namespace ballast::store
