#pragma once

#include <string>
#include <vector>

#include <google/protobuf/map.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include "client/cli/command_line.h"

namespace ballast::cli {

/// With --json, prints the reply and returns true.
bool printed_as_json(const GlobalOptions& globals, const google::protobuf::Message& reply);

using Rows = std::vector<std::vector<std::string>>;

/// Prints aligned columns under the first row, with numbers to the right.
void print_table(const Rows& rows);

/// Prints a line of the command's result to standard output, without control characters.
void print_line(std::string_view line);

/// Prints a line that is not part of the result to standard error, without control characters.
void print_diagnostic(std::string_view line);

/// Prints a name and its value, aligned with the other facts.
void print_fact(std::string_view name, std::string_view value);

/// Prints each of a reply's notes on a line of its own.
void print_notes(const google::protobuf::RepeatedPtrField<std::string>& notes);

[[nodiscard]] std::string as_percent(double fraction, int decimals = 1);
[[nodiscard]] std::string as_fixed(double value, int decimals = 2);
/// These two give an empty text for a field that is not set.
[[nodiscard]] std::string percent_if(bool is_set, double fraction);
[[nodiscard]] std::string fixed_if(bool is_set, double value);
/// "key=value, ..." in order of key.
[[nodiscard]] std::string as_assignments(const google::protobuf::Map<std::string, std::string>& settings);
/// Without an exponent or trailing zeros.
[[nodiscard]] std::string as_plain(double value);
[[nodiscard]] std::string as_time(const google::protobuf::Timestamp& time);

}  // namespace ballast::cli
