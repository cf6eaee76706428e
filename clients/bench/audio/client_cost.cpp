#include "clients/bench/audio/client_cost.h"

#include "clients/bench/common/cpus.h"
#include "clients/sdk/api/worker.h"

namespace wilco::bench {
namespace {

constexpr std::size_t kWarmUpBlocks = 300;
constexpr std::size_t kEchoDelay = dsp::milliseconds(150);

Duration own_cpu_time() { return cpu_time_of(CLOCK_THREAD_CPUTIME_ID); }

Pcm looped(const Pcm& speech, std::size_t from, std::size_t count) {
  Pcm pcm(count);
  for (float& sample : pcm) sample = speech[from++ % speech.size()];
  return pcm;
}

// The client that is measured, with its sound card and its game.
class Subject {
 public:
  Subject(ClientRoom& room, const ClientLoad& load, const Pcm& speech)
      : load_(load),
        speech_(speech),
        client_(room.join({.settings = {.radio_effect = load.radio_effect}, .worker = worker_})) {
    const auto sound = or_throw(sdk::Sound::from_pcm(looped(speech, speech.size() / 2, speech.size()), {}));
    for (int i = 0; i < load.sounds; ++i) {
      sounds_.push_back(or_throw(client_->play(sound, {.layer = sdk::Layer::kItem, .loop = true})));
    }
    if (load.sending) or_throw(client_->play(sound, {.layer = sdk::Layer::kMedia, .loop = true}));
    client_->set_key(sdk::Key::kPrimary, load.sending);
  }

  void run(std::size_t blocks) {
    for (; blocks > 0; --blocks, ++block_) {
      const Pcm captured = capture();
      std::array<float, 2 * dsp::kBlock> played{};
      std::this_thread::sleep_until(due_ += std::chrono::milliseconds(10));
      const Duration before = own_cpu_time();
      client_->push(captured);
      client_->pull(played);
      if (block_ % 2 == 0) play_game();
      in_calls_ += own_cpu_time() - before;
      for (std::size_t i = 0; i < dsp::kBlock; ++i) room_sound_.push_back(played[2 * i]);
    }
  }

  Duration cpu_time() const {
    Duration on_worker{};
    worker_->run([&] { on_worker = own_cpu_time(); });
    return on_worker + in_calls_;
  }

  sdk::Stats stats() const { return client_->stats(); }

 private:
  // The player speaks only after the warm-up, in which the echo is found.
  Pcm capture() const {
    const std::size_t at = block_ * dsp::kBlock;
    Pcm pcm = load_.sending && block_ >= kWarmUpBlocks ? looped(speech_, at, dsp::kBlock) : Pcm(dsp::kBlock);
    for (std::size_t i = 0; i < pcm.size(); ++i) {
      pcm[i] += 0.002F * dsp::noise(static_cast<std::uint32_t>(at + i));
      if (load_.sending) pcm[i] += 0.5F * room_sound_[at + i];
    }
    return pcm;
  }

  void play_game() {
    for (double angle = static_cast<double>(block_) / 100; const sdk::SoundId sound : sounds_) {
      or_throw(client_->set_position(sound, {10 * std::sin(angle), 0, 10 * std::cos(angle)}));
      angle += 1;
    }
    while (client_->poll_event()) {
    }
  }

  ClientLoad load_;
  const Pcm& speech_;
  std::shared_ptr<sdk::Worker> worker_ = sdk::make_worker();
  std::unique_ptr<sdk::Client> client_;
  std::vector<sdk::SoundId> sounds_;
  Pcm room_sound_ = Pcm(kEchoDelay);
  std::size_t block_ = 0;
  Time due_ = loop::now();
  Duration in_calls_{};
};

}  // namespace

double client_cost(ClientRoom& room, const ClientLoad& load, const Pcm& speech, std::size_t seconds) {
  std::vector<std::unique_ptr<sdk::Client>> talkers;
  const auto talkers_worker = sdk::make_worker();
  while (std::ssize(talkers) < load.talkers) {
    auto& talker =
        talkers.emplace_back(room.join({.settings = {.layers = {.voice = false}}, .worker = talkers_worker}));
    const Pcm words =
        looped(speech, talkers.size() * speech.size() / load.talkers, (seconds + 10) * dsp::kRate);
    or_throw(talker->say({"", or_throw(sdk::Sound::from_pcm(words, {}))}));
  }
  Subject subject(room, load, speech);
  subject.run(kWarmUpBlocks);
  const sdk::Stats before = subject.stats();
  const Duration start = subject.cpu_time();
  subject.run(100 * seconds);
  const Duration used = subject.cpu_time() - start;

  const sdk::Stats after = subject.stats();
  const std::size_t nearly_all = 45 * seconds;
  if (after.frames_received - before.frames_received < nearly_all * load.talkers ||
      (load.sending && after.frames_sent - before.frames_sent < nearly_all)) {
    throw std::runtime_error("the client did not carry its load");
  }
  return std::chrono::duration<double>(used).count() / static_cast<double>(seconds);
}

}  // namespace wilco::bench
