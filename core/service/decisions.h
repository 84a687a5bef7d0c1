#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/service/decision.h"
#include "core/store/decisions.h"
#include "core/store/requests.h"

namespace ballast::service {

/// One call for a decision.
struct DecisionCall {
  store::Call call;
  DecisionRequest request;
  /// Gives the request's stored form: the caller's own message with the defaults written in, so that it means the same
  /// on any later day.
  std::function<std::string(const strategy::RebalanceRequest& with_defaults)> encode_request;
};

/// The reply that was stored with a decision, and what has become of the decision since.
struct StoredReply {
  EncodedReply reply;
  std::string superseded_by;  ///< Only a retry can find it set.
};

/// A preview is the decision itself. A recorded decision is the reply that was stored for it.
using DecisionReply = std::variant<Decision, StoredReply>;

/// Decides and, unless the request is a preview, commits the decision before returning it. If the prices or the serving
/// models change meanwhile, it decides again. A retry gets the stored reply, even when the server has no memory free.
[[nodiscard]] DecisionReply decide(const Context& context, DecisionCall call);

/// Throws NotFound.
[[nodiscard]] store::DecisionRecord get_decision(const Context& context, const std::string& id);

/// The decisions of one portfolio, or of all if `portfolio` is empty, without their requests and replies.
[[nodiscard]] std::vector<store::DecisionRecord> list_decisions(const Context& context, const std::string& portfolio,
                                                                const store::Page& page);

}  // namespace ballast::service
