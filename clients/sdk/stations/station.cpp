#include "wilco/station.h"

#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "clients/sdk/stations/decoders.h"
#include "clients/sdk/stations/download.h"
#include "clients/sdk/stations/feed.h"

namespace wilco::stations {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using sdk::StationState;

constexpr Duration kFirstRetry = 500ms;
constexpr Duration kLongestRetry = 30s;
constexpr Duration kSteadyFor = 20s;
// A server greets a listener with a burst of old audio. Playing starts when that is over.
constexpr Duration kBurstTime = 300ms;
constexpr Duration kLongestBurst = 60s;
constexpr dsp::Samples kFileLead = dsp::milliseconds(1800);

class HttpStation final : public sdk::Station {
 public:
  explicit HttpStation(std::string url) : url_(std::move(url)), thread_([this] { run(); }) {}

  ~HttpStation() override {
    change([&] { closing_ = true; });
    thread_.join();
  }

  void set_active(bool active) override {
    change([&] {
      active_ = active;
      status_ = {active ? StationState::kConnecting : StationState::kOff};
    });
  }

  void read(std::span<float> left, std::span<float> right) noexcept override {
    // Switched off, it plays on for the mixer to fade. Switched on again, what is left of that is stale.
    if (on_air_ == changes_ || !active_) feed_.read(left, right);
  }

  sdk::StationStatus status() const override {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

 private:
  void change(const std::function<void()>& edit) {
    {
      const std::scoped_lock lock(mutex_);
      edit();
      ++changes_;
    }
    changed_.notify_one();
  }

  bool is_cancelled() const { return changes_ != serving_; }

  // False if it was cancelled.
  bool sleep(Duration time) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, time, [&] { return is_cancelled(); });
  }

  void report(sdk::StationStatus status) {
    const std::scoped_lock lock(mutex_);
    if (!is_cancelled()) status_ = std::move(status);
  }

  bool wait_until_active() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return active_ || closing_; });
    serving_ = changes_;
    return !closing_;
  }

  void run() {
    while (wait_until_active()) {
      for (Duration retry = kFirstRetry; !is_cancelled(); retry = std::min(2 * retry, kLongestRetry)) {
        const Time start = Clock::now();
        const Status played = play();
        if (played.ok() || Clock::now() - start > kSteadyFor) retry = kFirstRetry;
        if (!played.ok()) report({StationState::kRetrying, played.error().message});
        sleep(retry * (50 + static_cast<int>(random_() % 51)) / 100);
      }
    }
  }

  // One connection. Only a file that plays to its end succeeds.
  Status play() {
    Download download(url_, random_(), [this] { return is_cancelled(); });
    const Bytes head = download.peek(kHeadBytes);
    if (head.empty() && !download.error().empty()) return Error{ErrorCode::kUnavailable, download.error()};
    const bool is_file = download.has_length();
    feed_.begin();
    on_air_ = 0;
    const Time start = Clock::now();
    const auto take = [&](std::span<const float> stereo, int rate) {
      feed_.write(stereo, rate);
      if (on_air_ == 0 && (is_file || Clock::now() - start > kBurstTime)) go_on_air();
      keep_pace(is_file, start);
    };
    const Status decoded =
        decode_stream(head, download.content_type(), std::bind_front(&Download::read, &download), take);
    if (!download.error().empty()) return Error{ErrorCode::kUnavailable, download.error()};
    WILCO_TRY(decoded);
    if (!is_file) return Error{ErrorCode::kUnavailable, "the stream ended"};
    play_out();
    return {};
  }

  void go_on_air() {
    feed_.go_on_air();
    on_air_ = serving_;
    report({StationState::kPlaying});
  }

  // A file waits for its listener. A live stream waits for nobody, but cannot run ahead of time for ever.
  void keep_pace(bool is_file, Time start) {
    const auto is_ahead = [&] {
      return is_file ? feed_.unplayed() > kFileLead
                     : dsp::to_duration(feed_.written()) > (Clock::now() - start) * 21 / 20 + kLongestBurst;
    };
    while (is_ahead() && sleep(100ms)) {
    }
  }

  // Follows a file with silence until its last sound has played.
  void play_out() {
    const dsp::Samples end = feed_.written();
    const std::array<float, 2 * dsp::kBlock> silence{};
    while (feed_.written() - feed_.unplayed() < end && !is_cancelled()) {
      feed_.write(silence, dsp::kRate);
      keep_pace(true, {});
    }
  }

  const std::string url_;
  Feed feed_;
  std::mt19937_64 random_{std::random_device{}()};

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> active_ = false;
  bool closing_ = false;
  sdk::StationStatus status_;
  // Each change of mind ends the connection that was serving the one before.
  std::atomic<std::uint64_t> changes_ = 0;
  std::uint64_t serving_ = 0;
  std::atomic<std::uint64_t> on_air_ = 0;  // The one that the feed's audio is for.

  std::thread thread_;
};

}  // namespace
}  // namespace wilco::stations

namespace wilco::sdk {

Result<std::shared_ptr<Station>> Station::open(std::string_view url) {
  const auto checked = stations::check_url(std::string(url));
  if (!checked.ok()) return Error{ErrorCode::kInvalidArgument, checked.error().message};
  return std::shared_ptr<Station>(std::make_shared<stations::HttpStation>(std::string(url)));
}

}  // namespace wilco::sdk
