// Records each transmission that it hears to a WAV file of its own, and prints a line of JSON about it. With
// the monitor grant that is every net of every team. SIGINT or SIGTERM ends it.
//   recorder TOKEN FOLDER
#include <wilco/client.h>
#include <wilco/files.h>

#include <array>
#include <atomic>
#include <csignal>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

using namespace wilco::sdk;

namespace {

std::atomic<bool> interrupted = false;

class Recorder : public TalkerSink {
 public:
  explicit Recorder(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
  }

  // From inside pull(), so it only keeps the samples.
  bool on_talker(const TalkerBlock& block) noexcept override {
    std::vector<float>& fresh = takes_[block.transmission].fresh;
    fresh.insert(fresh.end(), block.samples.begin(), block.samples.end());
    return true;
  }

  void on_start(const Talker& talker) { takes_[talker.transmission].talker = talker; }
  void on_end(const Talker& talker) { takes_[talker.transmission].ended = true; }

  // After each pull. A transmission's audio goes on for a jitter buffer's length after its end is told.
  void write(bool leaving) {
    for (auto at = takes_.begin(); at != takes_.end();) {
      Take& take = at->second;
      const bool over = leaving || (take.ended && take.fresh.empty());
      if (!take.fresh.empty()) append(take);
      if (over && take.file) print(take);
      at = over ? takes_.erase(at) : std::next(at);
    }
  }

 private:
  struct Take {
    Talker talker;
    std::chrono::system_clock::time_point began = std::chrono::system_clock::now();
    std::vector<float> fresh;
    std::size_t written = 0;
    std::filesystem::path path;
    std::optional<WavWriter> file;
    bool ended = false;
  };

  static std::int64_t unix_ms(const Take& take) {
    return std::chrono::duration_cast<std::chrono::milliseconds>(take.began.time_since_epoch()).count();
  }

  void append(Take& take) {
    if (!take.file) {
      // Players choose their names, so none is in the file's.
      take.path = folder_ / (std::to_string(unix_ms(take)) + "-" + std::to_string(++files_) + ".wav");
      take.file = or_throw(WavWriter::create(take.path, {kSampleRate, 1}));
    }
    or_throw(take.file->write(take.fresh));
    take.written += take.fresh.size();
    take.fresh.clear();
  }

  static void print(const Take& take) {
    const nlohmann::ordered_json line{{"file", take.path.filename().string()},
                                      {"unix_ms", unix_ms(take)},
                                      {"seconds", static_cast<double>(take.written) / kSampleRate},
                                      {"net", take.talker.net},
                                      {"player", take.talker.player},
                                      {"callsign", take.talker.callsign},
                                      {"text", take.talker.text}};
    std::cout << line.dump(-1, ' ', true) + '\n';
  }

  std::filesystem::path folder_;
  std::map<TransmissionId, Take> takes_;
  std::uint64_t files_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  std::cout << std::unitbuf;
  if (argc != 3) throw std::runtime_error("usage: recorder TOKEN FOLDER");
  Recorder recorder(argv[2]);
  // Nobody is waiting to hear it, so the deepest jitter buffer costs nothing.
  const auto radio = or_throw(Client::create(
      {.settings = {.transmit = false, .jitter_frames = 12, .jitter_adaptive = false, .radio_effect = false},
       .max_talkers = 256}));
  or_throw(radio->join(argv[1]));
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = true; });

  std::optional<Disconnected> gone;
  std::array<float, 2 * kSampleRate / 50> unused_mix{};  // 20 ms.
  for (auto due = std::chrono::steady_clock::now(); !interrupted && !gone;) {
    std::this_thread::sleep_until(due += std::chrono::milliseconds(20));
    while (const auto event = radio->poll_event()) {
      if (std::holds_alternative<Connected>(*event)) std::cerr << "recording\n";
      if (const auto* start = std::get_if<TransmissionStarted>(&*event)) recorder.on_start(start->talker);
      if (const auto* end = std::get_if<TransmissionEnded>(&*event)) recorder.on_end(end->talker);
      if (const auto* last = std::get_if<Disconnected>(&*event)) gone = *last;
    }
    radio->pull(unused_mix, &recorder);
    recorder.write(false);
  }
  recorder.write(true);
  if (gone) throw std::runtime_error(gone->message);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
