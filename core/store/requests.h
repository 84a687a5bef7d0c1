#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/store/database.h"

namespace ballast::store {

/// Who made a call that writes, and how to recognise a retry of it.
struct Call {
  std::string caller;
  std::string request_id;         ///< Empty if the caller gave none; the call is then never matched with another.
  std::uint64_t fingerprint = 0;  ///< A checksum of the request.
};

/// The stored reply to the same call. Throws Conflict if its request id was used for another request, and InvalidInput
/// if the id is malformed.
[[nodiscard]] std::optional<std::string> find_reply(Session& session, const Call& call);

/// In a transaction: returns the stored reply if there is one, and otherwise runs `answer` and stores what it returns.
[[nodiscard]] std::string reply_once(Session& session, const Call& call, const std::function<std::string()>& answer);

}  // namespace ballast::store
