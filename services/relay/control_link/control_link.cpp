#include "services/relay/control_link/control_link.h"

#include <grpc/grpc.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "libs/crypto/random.h"
#include "libs/rpc/client.h"
#include "libs/rpc/dialer.h"
#include "libs/rpc/relay_messages.h"

namespace wilco::relay {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Control sends a heartbeat twice a second. Before its first word come TLS and the hello, which may take
// longer on a slow network or a busy host; so until then, the wait doubles after each that was too short.
constexpr Duration kControlSilence = 2s;
constexpr Duration kLongestFirstSilence = 16s;
constexpr std::size_t kMaxWaitingItems = 100'000;

void merge_report(model::RelayReport& waiting, model::RelayReport fresh) {
  waiting.applied = std::max(waiting.applied, fresh.applied);
  waiting.draining = waiting.draining || fresh.draining;
  if (!fresh.workers.empty()) {
    waiting.workers = std::move(fresh.workers);
    // These are said again for as long as they hold.
    waiting.redirected = std::move(fresh.redirected);
  }
  waiting.released.append_range(fresh.released);
  if (waiting.stranded.size() < kMaxWaitingItems) waiting.stranded.append_range(fresh.stranded);
  if (waiting.events.size() < kMaxWaitingItems) waiting.events.append_range(fresh.events);
}

bool is_refusal(const Error& error) {
  return error.code == ErrorCode::kAlreadyExists || error.code == ErrorCode::kUnauthenticated ||
         error.code == ErrorCode::kPermissionDenied;
}

}  // namespace

// gRPC's reads and writes both block, so each has a thread, and a third cuts a silent stream.
class ControlLink::Impl {
 public:
  // gRPC is kept initialised between attempts: it aborts if it has to start with no descriptor free.
  Impl(config::Credentials credentials, Callbacks callbacks)
      : credentials_(std::move(credentials)), callbacks_(std::move(callbacks)) {
    grpc_init();
    for (const model::Address& address : credentials_.addresses) dialers_.emplace_back(address);
  }
  ~Impl() { grpc_shutdown(); }

  void start() {
    watchdog_ = std::thread([this] { watch(); });
    reader_ = std::thread([this] { run(); });
  }

  void stop() {
    stop_dialling_.request_stop();
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    cancel_stream();
    stopped_.notify_all();
    watchdog_.join();
    reader_.join();
  }

  void cancel_stream() {
    const std::lock_guard lock(mutex_);
    if (stream_ != nullptr) stream_->cancel();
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
      const Error error = attach(dialers_[attempt % dialers_.size()]);
      std::unique_lock lock(mutex_);
      if (stopping_) return;
      lock.unlock();
      const bool had_leader = has_leader_;
      set_has_leader(false);
      if (is_refusal(error)) callbacks_.refused(error);
      if (had_leader || Clock::now() >= next_complaint_) {
        spdlog::warn("no link to control, trying again: {}", error.message);
        next_complaint_ = Clock::now() + 10s;
      }
      const auto jitter = std::chrono::milliseconds(crypto::system_random().next<std::uint8_t>() / 2);
      const auto pause = had_leader ? 0ms : error.code == ErrorCode::kUnavailable ? 50ms : 500ms;
      lock.lock();
      if (stopped_.wait_for(lock, pause + jitter, [&] { return stopping_; })) return;
    }
  }

  // A new connection each time, as the last may be dead without knowing it.
  Error attach(rpc::Dialer& dialer) {
    const model::Address& address = dialer.address();
    const auto endpoint = dialer.dial(stop_dialling_.get_token());
    if (!endpoint.ok()) {
      return {ErrorCode::kUnavailable,
              fmt::format("control at {}: {}", model::to_string(address), endpoint.error().message)};
    }
    rpc::ControlClient client({{*endpoint}, credentials_.ca, credentials_.key}, address.host);
    rpc::CallStream stream(client, *v1::AttachRequest::descriptor());
    const v1::AttachRequest hello = rpc::to_proto(callbacks_.hello());
    set_stream(&stream);
    deadline_ = Clock::now() + patience_;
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
    if (silent) {
      if (!has_leader_) patience_ = std::min(2 * patience_, kLongestFirstSilence);
      return {ErrorCode::kUnavailable, fmt::format("control at {} is silent", model::to_string(address))};
    }
    return ended.ok() ? Error{ErrorCode::kUnavailable, "control ended the stream"} : ended.error();
  }

  void set_stream(rpc::CallStream* stream) {
    const std::lock_guard lock(mutex_);
    stream_ = stream;
    deadline_ = kNever;
    waiting_.reset();
    acknowledged_ = {};
    if (stream != nullptr && stopping_) stream->cancel();
    writable_.notify_one();
  }

  Status read_feeds(rpc::CallStream& stream) {
    rpc::FeedDecoder decoder;
    for (v1::AttachResponse part; stream.read(part); deadline_ = Clock::now() + patience_) {
      deadline_ = kNever;
      auto feed = decoder.take(part);
      WILCO_TRY(feed);
      if (!*feed) continue;
      callbacks_.feed(std::move(**feed));
      set_has_leader(!part.lease_lapsed());
      if (has_leader_) patience_ = kControlSilence;
    }
    return {};
  }

  void write_reports(rpc::CallStream& stream) {
    while (true) {
      std::unique_lock lock(mutex_);
      writable_.wait(lock, [&] { return stream_ == nullptr || waiting_; });
      if (stream_ == nullptr) return;
      const model::RelayReport report = *std::exchange(waiting_, std::nullopt);
      lock.unlock();
      if (!stream.write(rpc::to_proto(report))) return;
    }
  }

  // A deadline is always set at least kControlSilence ahead, so none can pass unseen before this.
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

  void set_has_leader(bool connected) {
    if (std::exchange(has_leader_, connected) != connected) callbacks_.connected(connected);
  }

  const config::Credentials credentials_;
  const Callbacks callbacks_;
  std::vector<rpc::Dialer> dialers_;
  std::stop_source stop_dialling_;
  bool has_leader_ = false;
  Duration patience_ = kControlSilence;
  Time next_complaint_{};
  std::atomic<Time> deadline_ = kNever;

  std::mutex mutex_;
  std::condition_variable stopped_;
  std::condition_variable writable_;
  bool stopping_ = false;
  rpc::CallStream* stream_ = nullptr;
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
void ControlLink::reconnect() { impl_->cancel_stream(); }

}  // namespace wilco::relay
