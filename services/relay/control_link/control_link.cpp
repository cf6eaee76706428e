#include "services/relay/control_link/control_link.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "libs/crypto/random.h"
#include "libs/rpc/client.h"
#include "libs/rpc/relay_messages.h"

namespace wilco::relay {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr Duration kControlSilence = 2s;
constexpr std::size_t kMaxWaitingEvents = 100'000;

void merge_report(model::RelayReport& waiting, model::RelayReport fresh) {
  waiting.applied = std::max(waiting.applied, fresh.applied);
  waiting.draining = waiting.draining || fresh.draining;
  if (!fresh.workers.empty()) waiting.workers = std::move(fresh.workers);
  waiting.released.insert(waiting.released.end(), fresh.released.begin(), fresh.released.end());
  if (waiting.events.size() < kMaxWaitingEvents) {
    waiting.events.insert(waiting.events.end(), fresh.events.begin(), fresh.events.end());
  }
}

}  // namespace

// gRPC's reads and writes both block, so each has a thread, and a third cuts a silent stream.
class ControlLink::Impl {
 public:
  Impl(config::Credentials credentials, Callbacks callbacks)
      : credentials_(std::move(credentials)), callbacks_(std::move(callbacks)) {}

  void start() {
    watchdog_ = std::thread([this] { watch(); });
    reader_ = std::thread([this] { run(); });
  }

  void stop() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      if (stream_ != nullptr) stream_->cancel();
    }
    stopped_.notify_all();
    watchdog_.join();
    reader_.join();
  }

  void report(model::RelayReport report) {
    {
      const std::lock_guard lock(mutex_);
      const bool only_acknowledges =
          report.workers.empty() && report.events.empty() && report.released.empty() && !report.draining;
      if (stream_ == nullptr || (only_acknowledges && report.applied == acknowledged_)) return;
      acknowledged_ = report.applied;
      merge_report(waiting_ ? *waiting_ : waiting_.emplace(), std::move(report));
    }
    writable_.notify_one();
  }

 private:
  void run() {
    for (std::size_t attempt = 0;; ++attempt) {
      const Error error = attach(credentials_.addresses[attempt % credentials_.addresses.size()]);
      std::unique_lock lock(mutex_);
      if (stopping_) return;
      lock.unlock();
      const bool was_connected = connected_;
      set_connected(false);
      if (was_connected || Clock::now() >= next_complaint_) {
        spdlog::warn("no link to control, trying again: {}", error.message);
        next_complaint_ = Clock::now() + 10s;
      }
      const auto jitter = std::chrono::milliseconds(crypto::system_random().next<std::uint8_t>() / 2);
      const auto pause = was_connected ? 0ms : error.code == ErrorCode::kUnavailable ? 50ms : 500ms;
      lock.lock();
      if (stopped_.wait_for(lock, pause + jitter, [&] { return stopping_; })) return;
    }
  }

  // A new connection each time, as the last may be dead without knowing it.
  Error attach(const model::Address& address) {
    rpc::Client client({{address}, credentials_.ca, credentials_.key});
    rpc::Stream stream(client, *v1::AttachRequest::descriptor());
    set_stream(&stream);
    const v1::AttachRequest hello = rpc::to_proto(callbacks_.hello());
    deadline_ = Clock::now() + kControlSilence;
    stream.start();
    stream.write(hello);
    std::thread writer([&] { write_reports(stream); });
    const Status read = read_feeds(stream);
    const bool silent = Clock::now() >= deadline_.load();
    if (!read.ok()) stream.cancel();
    set_stream(nullptr);
    writer.join();
    const Status ended = stream.finish();
    if (!read.ok()) return read.error();
    if (silent)
      return {ErrorCode::kUnavailable, fmt::format("control at {} is silent", model::to_string(address))};
    return ended.ok() ? Error{ErrorCode::kUnavailable, "control ended the stream"} : ended.error();
  }

  void set_stream(rpc::Stream* stream) {
    const std::lock_guard lock(mutex_);
    stream_ = stream;
    deadline_ = kNever;
    waiting_.reset();
    acknowledged_ = {};
    if (stream != nullptr && stopping_) stream->cancel();
    writable_.notify_one();
  }

  Status read_feeds(rpc::Stream& stream) {
    model::Feed feed;
    for (v1::AttachResponse part; stream.read(part); deadline_ = Clock::now() + kControlSilence) {
      deadline_ = kNever;
      WILCO_TRY(rpc::add_feed_part(part, feed));
      if (part.more()) continue;
      callbacks_.feed(std::exchange(feed, {}));
      set_connected(!part.lease_lapsed());
    }
    return {};
  }

  void write_reports(rpc::Stream& stream) {
    while (true) {
      std::unique_lock lock(mutex_);
      writable_.wait(lock, [&] { return stream_ == nullptr || waiting_; });
      if (stream_ == nullptr) return;
      const model::RelayReport report = *std::exchange(waiting_, std::nullopt);
      lock.unlock();
      if (!stream.write(rpc::to_proto(report))) return;
    }
  }

  // A deadline is always set kControlSilence ahead, so none can pass unseen before this.
  Time next_look() const {
    const Time now = Clock::now();
    return std::clamp(deadline_.load(), now + 50ms, now + kControlSilence);
  }

  void watch() {
    std::unique_lock lock(mutex_);
    while (!stopped_.wait_until(lock, next_look(), [&] { return stopping_; })) {
      if (stream_ != nullptr && Clock::now() >= deadline_.load()) stream_->cancel();
    }
  }

  void set_connected(bool connected) {
    if (std::exchange(connected_, connected) != connected) callbacks_.connected(connected);
  }

  const config::Credentials credentials_;
  const Callbacks callbacks_;
  bool connected_ = false;
  Time next_complaint_{};
  std::atomic<Time> deadline_ = kNever;

  std::mutex mutex_;
  std::condition_variable stopped_;
  std::condition_variable writable_;
  bool stopping_ = false;
  rpc::Stream* stream_ = nullptr;
  std::optional<model::RelayReport> waiting_;
  model::Revision acknowledged_{};

  std::thread watchdog_;
  std::thread reader_;
};

ControlLink::ControlLink(config::Credentials credentials, Callbacks callbacks)
    : impl_(std::make_unique<Impl>(std::move(credentials), std::move(callbacks))) {
  impl_->start();
}

ControlLink::~ControlLink() { impl_->stop(); }

void ControlLink::report(model::RelayReport report) { impl_->report(std::move(report)); }

}  // namespace wilco::relay
