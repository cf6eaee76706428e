#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace wilco::telemetry {

struct LogOptions {
  std::string level = "info";   // debug, info, warn or error.
  std::string format = "text";  // text or json.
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
