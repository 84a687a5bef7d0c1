#include "client/cli/output.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>

#include <google/protobuf/json/json.h>

#include "client/files/text_file.h"
#include "core/base/date.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

std::size_t characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80U; });
}

}  // namespace

bool printed_as_json(const Globals& globals, const google::protobuf::Message& reply) {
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

void read_json(const std::string& path, google::protobuf::Message& message) {
  const auto status = google::protobuf::json::JsonStringToMessage(files::read_text(path), &message);
  if (status.ok()) return;
  std::string problem(status.message());
  problem.erase(std::ranges::unique(problem, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
                problem.end());
  throw InvalidInput("INVALID_FILE", "{}: {}", path, problem);
}

void print_table(const Rows& rows) {
  std::vector<std::size_t> widths(rows.front().size(), 0);
  std::vector<bool> numeric(widths.size(), true);
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], characters(row[i]));
      if (&row != &rows.front() && row[i].find_first_not_of("0123456789.+-%e") != std::string::npos) numeric[i] = false;
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - characters(row[i]), ' ');
      line += (i == 0 ? "" : "  ") + (numeric[i] && i > 0 ? padding + row[i] : row[i] + padding);
    }
    say(line.erase(line.find_last_not_of(' ') + 1));
  }
}

void say(std::string_view line) {
  std::cout << printable(line) << '\n';
}

void remark(std::string_view line) {
  std::cerr << printable(line) << '\n';
}

std::string as_percent(double fraction, int decimals) {
  return as_fixed(100 * fraction, decimals) + "%";
}

std::string as_fixed(double value, int decimals) {
  return std::format("{:.{}f}", value, decimals);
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
