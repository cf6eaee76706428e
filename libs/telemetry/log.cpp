#include "libs/telemetry/log.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <spdlog/formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "libs/model/text.h"
#include "libs/telemetry/log_output.h"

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

class StandardErrorSink final : public spdlog::sinks::base_sink<std::mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& record) override {
    spdlog::memory_buf_t lines;
    if (dropped_ > 0) {
      const auto fields = std::exchange(current_fields, {});
      const std::string notice =
          fmt::format("{} log lines were dropped, as nobody was reading them", dropped_);
      formatter_->format({"", spdlog::level::warn, notice}, lines);
      current_fields = fields;
    }
    formatter_->format(record, lines);
    dropped_ = output_->write({lines.data(), lines.size()}) ? 0 : dropped_ + 1;
  }

  void flush_() override { output_->flush(std::chrono::seconds(1)); }

 private:
  std::shared_ptr<LogOutput> output_ = LogOutput::start();
  std::size_t dropped_ = 0;
};

// Otherwise the next file to be opened, such as the database, would be taken for one of them.
void fill_standard_descriptors() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace

void start_logging(const LogOptions& options) {
  fill_standard_descriptors();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  auto logger = std::make_shared<spdlog::logger>("wilco", std::make_shared<StandardErrorSink>());
  logger->set_formatter(std::make_unique<LineFormatter>(options.format == "json"));
  logger->set_level(spdlog::level::from_str(options.level));
  spdlog::set_default_logger(std::move(logger));
  std::atexit(flush_log);
}

void flush_log() { spdlog::default_logger_raw()->flush(); }

void log_from_library(std::string_view library, std::string_view message) {
  const bool is_last_word = message.starts_with("assertion failed");  // The library aborts next.
  spdlog::log(is_last_word ? spdlog::level::err : spdlog::level::debug, "{}: {}", library, message);
  if (is_last_word) flush_log();
}

void log_record(std::string_view message, std::initializer_list<LogField> fields) {
  current_fields = fields;
  spdlog::info("{}", message);
  current_fields = {};
}

}  // namespace wilco::telemetry
