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
// Logging never waits for a reader: lines are dropped and counted instead. Call this first, since it also
// keeps a closed pipe, a limit on file size or a closed standard descriptor from harming the process.
void start_logging(const LogOptions& options);

// Waits up to a second for lines to be written. exit() does so too.
void flush_log();

// For rpc::redirect_library_logs.
void log_from_library(std::string_view library, std::string_view message);

struct LogField {
  std::string_view key;
  std::string_view value;
};

// An info line whose fields are members of the JSON object, or key="value" pairs in text.
void log_record(std::string_view message, std::initializer_list<LogField> fields);

}  // namespace wilco::telemetry
