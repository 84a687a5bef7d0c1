#include "server/common/job_codec.h"

#include <cstdlib>

#include "core/service/ids.h"
#include "server/common/backtest_messages.h"
#include "server/common/convert.h"
#include "server/common/job_messages.h"
#include "server/common/model_messages.h"

namespace ballast::server {
namespace {

class ProtobufJobCodec final : public service::JobCodec {
 public:
  [[nodiscard]] std::string encode(const service::TrainingRequest& request) const override {
    return to_message(request).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::TuningRequest& request) const override {
    return to_message(request).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::JobResult& result) const override {
    return to_message(result).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::TrainingSummary& summary) const override {
    return to_message(summary).SerializeAsString();
  }
  [[nodiscard]] std::string encode(const service::BacktestReport& report) const override {
    v1::Job result;
    *result.mutable_backtest() = to_message(report);
    return result.SerializeAsString();
  }

  [[nodiscard]] service::TrainingRequest decode_training(const std::string& request) const override {
    return from_message(parse<v1::StartTrainingRequest>(request));
  }
  [[nodiscard]] service::TuningRequest decode_tuning(const std::string& request) const override {
    return from_message(parse<v1::StartTuningRequest>(request));
  }
  [[nodiscard]] service::BacktestJobRequest decode_backtest(const std::string& request) const override {
    return from_message(parse<v1::StartBacktestRequest>(request));
  }
  [[nodiscard]] service::JobResultSummary decode_result(const std::string& result) const override {
    const auto message = parse<v1::Job>(result);
    return {service::to_id(message.model_id()), message.failure().message(), message.not_promoted()};
  }
  [[nodiscard]] double decode_validation_score(const std::string& model_details) const override {
    return parse<v1::Model>(model_details).validation_score();
  }
  [[nodiscard]] std::uint64_t decode_checksum(const std::string& model_details) const override {
    return std::strtoull(parse<v1::Model>(model_details).checksum().c_str(), nullptr, 16);
  }
};

}  // namespace

const service::JobCodec& protobuf_job_codec() {
  static const ProtobufJobCodec codec;
  return codec;
}

}  // namespace ballast::server
