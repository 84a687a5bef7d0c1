#pragma once

#include <cstdint>
#include <string>

namespace ballast::store {
struct DecisionRecord;
struct Revision;
struct Token;
}  // namespace ballast::store

// Requests, replies and job results are stored as the API's own messages, which core/ does not know. The programs
// pass in these interfaces to write and read them. A decoder throws Corrupt if it cannot read the bytes.
namespace ballast::service {

struct BacktestJobRequest;
struct BacktestReport;
struct Decision;
struct ImportResult;
struct JobReport;
struct JobResult;
struct JobResultSummary;
struct ModelReport;
struct RecordedDecision;
struct TrainingRequest;
struct TrainingSummary;
struct TuningRequest;

/// A reply as it is stored. A call that writes returns one, so that it and its retries get the same bytes.
using EncodedReply = std::string;

/// The stored form of the replies to calls that write.
class ReplyCodec {
 public:
  virtual ~ReplyCodec() = default;

  [[nodiscard]] virtual EncodedReply encode(const Decision& decision) const = 0;
  [[nodiscard]] virtual EncodedReply encode(const ImportResult& result) const = 0;
  [[nodiscard]] virtual EncodedReply encode(const store::Revision& revision) const = 0;
  [[nodiscard]] virtual EncodedReply encode(const JobReport& job) const = 0;
  [[nodiscard]] virtual EncodedReply encode(const ModelReport& model) const = 0;
  [[nodiscard]] virtual EncodedReply encode(const store::Token& token) const = 0;

  [[nodiscard]] virtual RecordedDecision decode_decision(const store::DecisionRecord& record) const = 0;
  [[nodiscard]] virtual std::string decode_decision_id(const EncodedReply& reply) const = 0;
};

/// The stored form of jobs' requests and results, and of a model's details.
class JobCodec {
 public:
  virtual ~JobCodec() = default;

  [[nodiscard]] virtual std::string encode(const TrainingRequest& request) const = 0;
  [[nodiscard]] virtual std::string encode(const TuningRequest& request) const = 0;
  [[nodiscard]] virtual std::string encode(const JobResult& result) const = 0;
  [[nodiscard]] virtual std::string encode(const BacktestReport& report) const = 0;
  [[nodiscard]] virtual std::string encode(const TrainingSummary& summary) const = 0;

  [[nodiscard]] virtual TrainingRequest decode_training(const std::string& request) const = 0;
  [[nodiscard]] virtual TuningRequest decode_tuning(const std::string& request) const = 0;
  [[nodiscard]] virtual BacktestJobRequest decode_backtest(const std::string& request) const = 0;
  [[nodiscard]] virtual JobResultSummary decode_result(const std::string& result) const = 0;
  [[nodiscard]] virtual double decode_validation_score(const std::string& model_details) const = 0;
  [[nodiscard]] virtual std::uint64_t decode_checksum(const std::string& model_details) const = 0;
};

}  // namespace ballast::service
