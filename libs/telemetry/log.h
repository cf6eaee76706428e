#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

namespace wilco::telemetry {

inline constexpr std::array<std::string_view, 4> kLogLevels{"debug", "info", "warn", "error"};
inline constexpr std::array<std::string_view, 2> kLogFormats{"text", "json"};

struct LogOptions {
  std::string level = "info";   // One of kLogLevels.
  std::string format = "text";  // One of kLogFormats.
};

// Points spdlog's default logger at standard error. Each message is one line, whatever it holds.
void start_logging(const LogOptions& options);

struct LogField {
  std::string_view key;
  std::string_view value;
};

// An info line whose fields are members of the JSON object, or key="value" pairs in text.
void log_record(std::string_view message, std::initializer_list<LogField> fields);

}  // namespace wilco::telemetry
