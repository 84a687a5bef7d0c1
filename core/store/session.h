#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <pqxx/pqxx>

#include "core/base/bytes.h"
#include "core/base/date.h"
#include "core/store/database.h"

namespace ballast::store {

/// Opens a connection. It gives up on a silent host within seconds, unless the address sets timeouts of its own.
[[nodiscard]] pqxx::connection connect(const std::string& url);

/// The names of a connection's prepared statements, by their text.
using Statements = std::unordered_map<std::string, std::string>;

class Session {
 public:
  Session(pqxx::transaction_base& transaction, Statements& statements)
      : transaction_(transaction), statements_(statements) {}

  /// Runs `sql`, which is prepared once for each connection. Values are always passed as parameters.
  template <class... Values>
  pqxx::result operator()(const std::string& sql, const Values&... values) {
    return run(sql, pqxx::params(transaction_, values...));
  }

  /// The same, for a number of values that is known only at run time.
  pqxx::result run(const std::string& sql, const pqxx::params& parameters);

  /// Waits for a lock on `key` in `space`, which lasts until the transaction ends.
  void lock(const std::string& space, const std::string& key = {});

  [[nodiscard]] pqxx::transaction_base& transaction() { return transaction_; }

 private:
  pqxx::transaction_base& transaction_;
  Statements& statements_;
};

/// A bytea parameter. The bytes are not copied.
[[nodiscard]] inline pqxx::bytes_view binary(std::string_view bytes) {
  // libpq takes a null pointer for SQL's NULL.
  return pqxx::binary_cast(bytes.empty() ? std::string_view("") : bytes);
}

/// A bytea column.
[[nodiscard]] std::string bytes_of(pqxx::field_ref field);

/// A bytea column of packed numbers.
template <class Number>
[[nodiscard]] std::vector<Number> numbers_of(pqxx::field_ref field) {
  return from_bytes<Number>(bytes_of(field));
}

/// An array column.
template <class Element>
[[nodiscard]] std::vector<Element> array_of(pqxx::field_ref field) {
  const auto array = field.as<pqxx::array<Element>>();
  return {array.cbegin(), array.cend()};
}

/// A text column as an enumerator. `names` are in the order of the enumeration. Throws Corrupt for any other text.
template <class Enum>
[[nodiscard]] Enum enum_of(pqxx::field_ref field, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, field.view());
  if (found == names.end()) throw Corrupt("CORRUPT_DATA", "the stored value {} is unknown to this build", field.view());
  return static_cast<Enum>(found - names.begin());
}

/// Dates and times are selected as days and seconds since 1970, so that no setting of the server changes them.
[[nodiscard]] inline Date date_of(pqxx::field_ref field) {
  return Date(Days(field.as<int>()));
}

[[nodiscard]] inline Timestamp time_of(pqxx::field_ref field) {
  return Timestamp(std::chrono::microseconds(std::llround(field.as<double>() * 1e6)));
}

}  // namespace ballast::store
