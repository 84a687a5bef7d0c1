#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <google/protobuf/timestamp.pb.h>

#include "ballast/v1/common.pb.h"
#include "ballast/v1/mandate.pb.h"
#include "core/mandate/mandate.h"
#include "core/service/failure.h"
#include "core/store/database.h"
#include "core/strategy/strategy.h"

// Conversions of the messages and field types that several services share.
namespace ballast::server {

[[nodiscard]] mandate::Mandate from_message(const v1::Mandate& message);

[[nodiscard]] v1::Regime to_message(const forecast::Regime& regime);
[[nodiscard]] v1::ModelUse to_message(const std::string& asked_as, const strategy::ModelHandle& model);
[[nodiscard]] google::protobuf::Timestamp to_message(store::Timestamp time);

/// This is the one place where a fault gets its gRPC status code.
[[nodiscard]] v1::Failure to_message(const service::Failure& failure);

/// Reads a stored message. Throws Corrupt if the bytes are not one.
template <class Message>
[[nodiscard]] Message parse(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes))
    throw Corrupt("CORRUPT_DATA", "a stored {} cannot be read", std::string(message.GetTypeName()));
  return message;
}

/// An empty field gives no date. Throws InvalidInput, naming the field, for any other text that is not a date.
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

/// For a field in which zero asks for the default.
template <class Value>
[[nodiscard]] std::optional<Value> if_nonzero(Value value) {
  return if_set(value != 0, value);
}

}  // namespace ballast::server
