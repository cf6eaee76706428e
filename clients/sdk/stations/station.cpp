#include "wilco/station.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>
#include <ranges>
#include <thread>
#include <utility>

#include "clients/sdk/stations/decoders.h"
#include "clients/sdk/stations/download.h"
#include "clients/sdk/stations/playlist.h"
#include "clients/sdk/stations/station_buffer.h"
#include "clients/sdk/stations/url.h"
#include "libs/model/text.h"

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
constexpr Duration kExplainSilenceAfter = 5s;
// A playlist may name itself, or hundreds of dead mirrors.
constexpr std::size_t kMostEntries = 10'000;
constexpr int kMostRequestsWithoutAudio = 16;

// A station's thread is idle while the station is off. While it is on, the thread works through the station's
// URL and whatever playlists that leads to, then backs off and starts again. Each set_active() cancels the
// work in progress, and only audio that was fetched since the latest is played, so a live stream is never
// heard stale.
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
    if (on_air_ == changes_ || !active_) buffer_.read(left, right);
  }

  sdk::StationStatus status() const override {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

 private:
  struct PlaylistEntry {
    std::string url;
    bool from_internet = false;
  };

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
        const Status played = play_all();
        if (played.ok() || Clock::now() - start > kSteadyFor) retry = kFirstRetry;
        if (!played.ok()) report({StationState::kRetrying, played.error().message});
        sleep(retry * (50 + static_cast<int>(random_() % 51)) / 100);
      }
    }
  }

  // A playlist's entries are played in turn: files one after another, and a stream's mirrors as each fails.
  Status play_all() {
    std::deque<PlaylistEntry> entries{{url_}};
    Status last;
    for (int without_audio = 0; !entries.empty() && !is_cancelled(); ++without_audio) {
      if (without_audio == kMostRequestsWithoutAudio)
        return last.ok() ? invalid_argument("the playlist leads only to playlists") : last;
      const PlaylistEntry entry = std::move(entries.front());
      entries.pop_front();
      const std::unique_ptr<Download> download = request(entry);
      const std::string_view head = as_text(download->peek(kHeadBytes));
      if (head.empty() && !download->error().empty()) {
        last = Error{ErrorCode::kUnavailable, download->error()};
      } else if (is_playlist(head, download->content_type(), download->final_url())) {
        last = add_entries(*download, entries);
      } else {
        last = play(*download);
        if (buffer_.written() >= dsp::kRate) without_audio = 0;
      }
      if (!last.ok()) report({StationState::kRetrying, last.error().message});
    }
    return last;
  }

  std::unique_ptr<Download> request(const PlaylistEntry& entry) {
    const auto start = [&](const std::string& url) {
      last_audio_ = Clock::now();
      silence_reported_ = false;
      auto download =
          std::make_unique<Download>(url, entry.from_internet, [this] { return watch_download(); });
      download->peek(kHeadBytes);
      return download;
    };
    const auto fresh = nonce_refused_ ? std::nullopt : with_nonce(entry.url, random_());
    if (!fresh) return start(entry.url);
    auto download = start(*fresh);
    const bool is_error_page = model::trimmed(as_text(download->peek(kHeadBytes))).starts_with('<');
    if (!download->was_refused() && !is_error_page) return download;
    download.reset();
    // A signature may be in the path, and an old server takes the query for part of the name.
    auto plain = start(entry.url);
    nonce_refused_ = plain->error().empty();
    return plain;
  }

  // Says why nothing plays long before libcurl would give up. Returns whether to stop.
  bool watch_download() {
    if (Clock::now() - last_audio_ > kExplainSilenceAfter && !std::exchange(silence_reported_, true))
      report({StationState::kRetrying, "no audio in MP3, Ogg Vorbis or Ogg Opus has come for 5 s"});
    return is_cancelled();
  }

  static Status add_entries(Download& download, std::deque<PlaylistEntry>& entries) {
    const std::string_view text = as_text(download.peek(kLongestPlaylistBytes + 1));
    if (!download.error().empty()) return Error{ErrorCode::kUnavailable, download.error()};
    const auto urls = read_playlist(text, download.final_url());
    if (!urls.ok()) return urls.error();
    for (const std::string& url : std::views::reverse(*urls))
      entries.push_front({url, download.is_from_internet()});
    entries.resize(std::min(entries.size(), kMostEntries));
    return {};
  }

  // One connection. Only a file that plays to its end succeeds.
  Status play(Download& download) {
    const Bytes head = download.peek(kHeadBytes);
    const bool is_file = download.has_length();
    buffer_.begin();
    on_air_ = 0;
    const Time start = Clock::now();
    const auto take = [&](std::span<const float> stereo, int rate) {
      buffer_.write(stereo, rate);
      if (on_air_ == 0 && (is_file || Clock::now() - start > kBurstTime)) go_on_air();
      if (on_air_ != 0 && std::exchange(silence_reported_, false)) report({StationState::kPlaying});
      keep_pace(is_file, start);
      last_audio_ = Clock::now();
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
    buffer_.go_on_air();
    on_air_ = serving_;
    report({StationState::kPlaying});
  }

  // A file waits for its listener. A live stream waits for nobody, but cannot run ahead of time for ever.
  void keep_pace(bool is_file, Time start) {
    const auto is_ahead = [&] {
      return is_file ? buffer_.unplayed() > kFileLead
                     : dsp::to_duration(buffer_.written()) > (Clock::now() - start) * 21 / 20 + kLongestBurst;
    };
    while (is_ahead() && sleep(100ms)) {
    }
  }

  // Follows a file with silence until its last sound has played.
  void play_out() {
    const dsp::Samples end = buffer_.written();
    const std::array<float, 2 * dsp::kBlock> silence{};
    while (buffer_.written() - buffer_.unplayed() < end && !is_cancelled()) {
      buffer_.write(silence, dsp::kRate);
      keep_pace(true, {});
    }
  }

  const std::string url_;
  StationBuffer buffer_;
  std::mt19937_64 random_{std::random_device{}()};
  bool nonce_refused_ = false;
  Time last_audio_;
  bool silence_reported_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> active_ = false;
  bool closing_ = false;
  sdk::StationStatus status_;
  // Each change of mind ends the connection that was serving the one before.
  std::atomic<std::uint64_t> changes_ = 0;
  std::uint64_t serving_ = 0;
  std::atomic<std::uint64_t> on_air_ = 0;  // The one that the buffer's audio is for.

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
