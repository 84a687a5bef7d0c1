#include "core/store/requests.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/store/session.h"

namespace ballast::store {

std::optional<std::string> find_reply(Session& session, const Call& call) {
  if (call.request_id.empty()) return std::nullopt;
  check_name("request_id", call.request_id);
  const pqxx::result found = session("SELECT fingerprint, reply FROM requests WHERE caller = $1 AND request_id = $2",
                                     call.caller, call.request_id);
  if (found.empty()) return std::nullopt;
  if (found[0][0].as<std::int64_t>() != static_cast<std::int64_t>(call.fingerprint)) {
    throw Conflict("REQUEST_ID_REUSED", "request_id {} was already used for a different request; use a new one",
                   quote(call.request_id));
  }
  return bytes_of(found[0][1]);
}

std::string reply_once(Session& session, const Call& call, const std::function<std::string()>& answer) {
  if (call.request_id.empty()) return answer();
  session.lock("request", call.caller + "/" + call.request_id);
  if (auto stored = find_reply(session, call)) return std::move(*stored);
  std::string reply = answer();
  session("INSERT INTO requests (caller, request_id, fingerprint, reply) VALUES ($1, $2, $3, $4)", call.caller,
          call.request_id, static_cast<std::int64_t>(call.fingerprint), binary(reply));
  return reply;
}

}  // namespace ballast::store
