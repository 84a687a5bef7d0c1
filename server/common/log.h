#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

namespace ballast::server {

enum class Level : std::uint8_t { debug, info, warning, error };

struct LogField {
  std::string_view key;
  std::variant<std::string_view, std::int64_t, double> value;
};

/// Sends the log to standard error, as one JSON object a line. `level` is debug, info, warning or error.
void start_log(const std::string& level);

void log(Level level, std::string_view event, std::initializer_list<LogField> fields = {});

}  // namespace ballast::server
