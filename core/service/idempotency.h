#pragma once

#include "core/service/context.h"
#include "core/store/requests.h"

namespace ballast::service {

/// Runs `write` in a transaction, and stores its encoded result in the same one. If the call has been answered before,
/// returns that reply and writes nothing. Throws Conflict if the call's request id was used for another request.
template <class Write>
[[nodiscard]] EncodedReply write_once(const Context& context, const store::Call& call, const Write& write) {
  return context.database.transaction([&](store::Session& session) {
    return store::reply_once(session, call, [&] { return context.replies.encode(write(session)); });
  });
}

}  // namespace ballast::service
