#pragma once

#include <exception>
#include <string>

#include "ballast/v1/backtest.pb.h"
#include "ballast/v1/common.pb.h"
#include "ballast/v1/mandate.pb.h"
#include "core/base/errors.h"
#include "core/evaluate/backtest.h"
#include "core/store/database.h"

// Conversions between messages and `core/`'s types that both programs need.
namespace ballast::server {

[[nodiscard]] mandate::Mandate from_message(const v1::Mandate& message);
[[nodiscard]] evaluate::BacktestRequest from_message(const v1::StartBacktestRequest& message);

[[nodiscard]] v1::Regime to_message(const forecast::Regime& regime);
[[nodiscard]] v1::ModelUse to_message(const std::string& asked_as, const strategy::ModelHandle& model);
[[nodiscard]] google::protobuf::Timestamp to_message(store::Timestamp time);

/// The one place where an exception gets its status code.
[[nodiscard]] v1::Failure to_failure(const std::exception& error);

/// A job's stored loss curves.
void add_losses(store::Session& session, std::int64_t job, google::protobuf::RepeatedPtrField<v1::LossCurve>& curves);

template <class Message>
[[nodiscard]] Message parse(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes))
    throw Corrupt("CORRUPT_DATA", "a stored {} cannot be read", std::string(message.GetTypeName()));
  return message;
}

/// Nothing for an empty field.
[[nodiscard]] inline std::optional<Date> optional_date(const char* field, const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(parse_date(field, text));
}

template <class Range>
[[nodiscard]] auto to_vector(const Range& range) {
  return std::vector<typename Range::value_type>(range.begin(), range.end());
}

template <class Value>
[[nodiscard]] std::map<std::string, Value> to_map(const google::protobuf::Map<std::string, Value>& map) {
  return {map.begin(), map.end()};
}

template <class Value>
[[nodiscard]] std::optional<Value> if_set(bool is_set, Value value) {
  return is_set ? std::optional(value) : std::nullopt;
}

}  // namespace ballast::server
