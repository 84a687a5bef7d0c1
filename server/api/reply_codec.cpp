#include "server/api/reply_codec.h"

#include "server/api/decision_messages.h"
#include "server/api/operations_messages.h"
#include "server/api/price_messages.h"
#include "server/common/convert.h"
#include "server/common/job_messages.h"
#include "server/common/model_messages.h"

namespace ballast::server {
namespace {

class ProtobufReplyCodec final : public service::ReplyCodec {
 public:
  [[nodiscard]] std::string encode(const service::Decision& decision) const override {
    return to_message(decision).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::ImportResult& result) const override {
    return to_message(result).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const store::Revision& revision) const override {
    return to_message(revision).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::JobReport& job) const override {
    return to_message(job).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::ModelReport& model) const override {
    return to_message(model).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const store::Token& token) const override {
    return to_message(token).SerializeAsString();
  }

  [[nodiscard]] service::RecordedDecision decode_decision(const store::DecisionRecord& record) const override {
    return from_message(to_message(record));
  }
  [[nodiscard]] std::string decode_decision_id(const service::EncodedReply& reply) const override {
    return parse<v1::RebalanceResponse>(reply).decision_id();
  }
};

}  // namespace

const service::ReplyCodec& protobuf_reply_codec() {
  static const ProtobufReplyCodec codec;
  return codec;
}

}  // namespace ballast::server
