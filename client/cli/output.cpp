#include "client/cli/output.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>
#include <map>

#include <google/protobuf/json/json.h>

#include "core/base/date.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

std::size_t count_characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80U; });
}

}  // namespace

bool printed_as_json(const GlobalOptions& globals, const google::protobuf::Message& reply) {
  if (!globals.json) return false;
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.preserve_proto_field_names = true;
  options.always_print_fields_with_no_presence = true;
  std::string json;
  if (!google::protobuf::json::MessageToJsonString(reply, &json, options).ok())
    throw InternalError("INTERNAL", "the reply cannot be written as JSON");
  std::cout << json;
  return true;
}

void print_table(const Rows& rows) {
  std::vector<std::size_t> widths(rows.front().size(), 0);
  std::vector<bool> numeric(widths.size(), true);
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], count_characters(row[i]));
      if (&row != &rows.front() && row[i].find_first_not_of("0123456789.+-%e") != std::string::npos) numeric[i] = false;
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - count_characters(row[i]), ' ');
      line += (i == 0 ? "" : "  ") + (numeric[i] && i > 0 ? padding + row[i] : row[i] + padding);
    }
    print_line(line.erase(line.find_last_not_of(' ') + 1));
  }
}

void print_line(std::string_view line) {
  std::cout << printable(line) << '\n';
}

void print_diagnostic(std::string_view line) {
  std::cerr << printable(line) << '\n';
}

void print_fact(std::string_view name, std::string_view value) {
  print_line(std::format("{:<10} {}", name, value));
}

void print_notes(const google::protobuf::RepeatedPtrField<std::string>& notes) {
  for (const std::string& note : notes) print_line("Note: " + note);
}

std::string as_percent(double fraction, int decimals) {
  return as_fixed(100 * fraction, decimals) + "%";
}

std::string as_fixed(double value, int decimals) {
  return std::format("{:.{}f}", value, decimals);
}

std::string fixed_if(bool is_set, double value) {
  return is_set ? as_fixed(value) : "";
}

std::string percent_if(bool is_set, double fraction) {
  return is_set ? as_percent(fraction) : "";
}

std::string as_assignments(const google::protobuf::Map<std::string, std::string>& settings) {
  std::vector<std::string> assignments;
  for (const auto& [key, value] : std::map<std::string, std::string>(settings.begin(), settings.end()))
    assignments.push_back(std::format("{}={}", key, value));
  return listed(assignments, assignments.size());
}

std::string as_plain(double value) {
  std::array<char, 400> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed).ptr};
}

std::string as_time(const google::protobuf::Timestamp& time) {
  const std::int64_t minutes = time.seconds() / 60;
  return std::format("{} {:02}:{:02}Z", to_string(Date(Days(minutes / 1440))), minutes / 60 % 24, minutes % 60);
}

}  // namespace ballast::cli
