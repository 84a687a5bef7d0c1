#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include <pqxx/pqxx>

#include "core/base/date.h"
#include "core/store/database.h"

namespace ballast::store {

/// The names of a connection's prepared statements, by their text.
using Statements = std::unordered_map<std::string, std::string>;

class Session {
 public:
  Session(pqxx::transaction_base& transaction, Statements& statements)
      : transaction_(transaction), statements_(statements) {}

  /// Runs `sql`, which is prepared once for each connection. Values only ever travel as parameters.
  template <class... Values>
  pqxx::result operator()(const std::string& sql, const Values&... values) {
    return run(sql, pqxx::params(transaction_, values...));
  }

  /// Waits for a lock on `key` in `space`, which is held until the transaction ends.
  void lock(const std::string& space, const std::string& key = {});

  [[nodiscard]] pqxx::transaction_base& transaction() { return transaction_; }

 private:
  pqxx::result run(const std::string& sql, const pqxx::params& parameters);

  pqxx::transaction_base& transaction_;
  Statements& statements_;
};

/// A bytea parameter.
[[nodiscard]] inline pqxx::bytes_view binary(std::string_view bytes) {
  // libpq takes a null pointer for SQL's NULL.
  return std::as_bytes(std::span(bytes.empty() ? std::string_view("") : bytes));
}

/// A bytea column.
[[nodiscard]] std::string bytes_of(pqxx::field_ref field);
[[nodiscard]] std::string bytes_of(std::string_view escaped);

/// An array column.
template <class Element>
[[nodiscard]] std::vector<Element> array_of(pqxx::field_ref field) {
  const auto array = field.as<pqxx::array<Element>>();
  return {array.cbegin(), array.cend()};
}

/// Dates and times are selected as days and seconds since 1970, so that no setting of the server changes them.
[[nodiscard]] inline Date date_of(pqxx::field_ref field) {
  return Date(Days(field.as<int>()));
}

[[nodiscard]] inline Timestamp time_of(pqxx::field_ref field) {
  return Timestamp(std::chrono::microseconds(std::llround(field.as<double>() * 1e6)));
}

void migrate(Session& session);

}  // namespace ballast::store
