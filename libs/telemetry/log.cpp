#include "libs/telemetry/log.h"

#include <fmt/chrono.h>
#include <spdlog/formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>
#include <span>

#include "libs/model/text.h"

namespace wilco::telemetry {
namespace {

// The logger is synchronous, so a record's fields reach the formatter on the caller's thread.
thread_local std::span<const LogField> current_fields;

std::string timestamp(spdlog::log_clock::time_point time) {
  const auto ms = std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(spdlog::log_clock::to_time_t(time)), ms % 1000);
}

std::string json_string(std::string_view text) { return nlohmann::json(model::printable(text)).dump(); }

class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& record, spdlog::memory_buf_t& line) override {
    const std::string_view message(record.payload.data(), record.payload.size());
    const auto level = spdlog::level::to_string_view(record.level);
    const auto out = std::back_inserter(line);
    if (json_) {
      fmt::format_to(out, R"({{"time":"{}","level":"{}","message":{})", timestamp(record.time), level,
                     json_string(message));
      for (const auto& [key, value] : current_fields)
        fmt::format_to(out, ",\"{}\":{}", key, json_string(value));
      line.push_back('}');
    } else {
      fmt::format_to(out, "{} {:7} {}", timestamp(record.time), level, model::printable(message));
      for (const auto& [key, value] : current_fields) fmt::format_to(out, " {}={}", key, json_string(value));
    }
    line.push_back('\n');
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<LineFormatter>(json_); }

 private:
  bool json_;
};

}  // namespace

void start_logging(const LogOptions& options) {
  auto logger = std::make_shared<spdlog::logger>("wilco", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<LineFormatter>(options.format == "json"));
  logger->set_level(spdlog::level::from_str(options.level));
  spdlog::set_default_logger(std::move(logger));
}

void log_record(std::string_view message, std::initializer_list<LogField> fields) {
  current_fields = fields;
  spdlog::info("{}", message);
  current_fields = {};
}

}  // namespace wilco::telemetry
