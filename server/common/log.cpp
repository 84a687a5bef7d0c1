#include "server/common/log.h"

#include <array>

#include <nlohmann/json.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace ballast::server {

void start_log(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("ballast"));
  spdlog::set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ","level":"%l",%v)", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(level));
}

void log(Level level, std::string_view event, std::initializer_list<LogField> fields) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const auto severity = kLevels.at(static_cast<std::size_t>(level));
  if (!spdlog::should_log(severity)) return;
  nlohmann::ordered_json object;
  object["event"] = event;
  for (const LogField& field : fields) std::visit([&](const auto& value) { object[field.key] = value; }, field.value);
  // A message may quote bytes that are not UTF-8, and that must not stop it from being logged.
  const std::string text = object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  spdlog::log(severity, std::string_view(text).substr(1));  // The pattern has already opened the object.
}

}  // namespace ballast::server
