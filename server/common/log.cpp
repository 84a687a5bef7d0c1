#include "server/common/log.h"

#include <array>
#include <format>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace ballast::server {
namespace {

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    json += static_cast<unsigned char>(c) < 0x20 ? std::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return json + '"';
}

}  // namespace

void start_log(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("ballast"));
  spdlog::set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(level));
}

void log(Level level, std::string_view event, std::initializer_list<LogField> fields) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const auto severity = kLevels.at(static_cast<std::size_t>(level));
  if (!spdlog::should_log(severity)) return;
  std::string line = "\"event\":" + json_string(event);
  for (const auto& [key, value] : fields) {
    line += "," + json_string(key) + ":";
    if (const auto* text = std::get_if<std::string_view>(&value)) line += json_string(*text);
    if (const auto* whole = std::get_if<std::int64_t>(&value)) line += std::to_string(*whole);
    if (const auto* number = std::get_if<double>(&value)) line += std::format("{:.6g}", *number);
  }
  spdlog::log(severity, std::string_view(line));
}

}  // namespace ballast::server
