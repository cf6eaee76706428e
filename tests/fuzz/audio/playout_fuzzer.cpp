// A hostile talker's frames, ticks and timing, through the jitter buffer, the radio and the bus.

#include <cstdlib>
#include <cstring>

#include "clients/sdk/mix/mixer.h"
#include "clients/sdk/mix/radio.h"
#include "clients/sdk/playout/jitter_buffer.h"

namespace {

using namespace wilco;

struct Listener : playout::PlayoutObserver {
  Listener() { buffer.open({}); }
  void on_tick(playout::Tick tick, Outcome /*outcome*/, dsp::Samples /*offset*/) override {
    if (tick <= last_tick) std::abort();  // Strictly in sequence.
    last_tick = tick;
  }

  bool pull(std::size_t frames, playout::Depth depth) {
    dsp::Block block;
    const auto pcm = std::span(block).first(frames);
    const std::size_t speech = buffer.read(pcm, now, depth);
    now += static_cast<dsp::Samples>(frames);
    radio.process(pcm, speech, {});
    mixer.begin(frames, {});
    mixer.add(fader, {.gain = 16}, pcm);
    mixer.finish();
    if (!std::ranges::all_of(mixer.left(), [](float sample) { return std::abs(sample) <= 1; })) std::abort();
    return speech == frames;
  }

  playout::JitterBuffer buffer{*this};
  mix::Radio radio;
  mix::Mixer mixer;
  mix::Fader fader;
  dsp::Samples now = 0;
  playout::Tick last_tick = -1;
};

struct Input {
  Bytes take(std::size_t count) {
    const Bytes taken = rest.first(std::min(count, rest.size()));
    rest = rest.subspan(taken.size());
    return taken;
  }
  template <typename T>
  T next() {
    T value{};
    const Bytes bytes = take(sizeof value);
    if (!bytes.empty()) std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }
  Bytes rest;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Input input{{data, size}};
  const auto choice = input.next<std::uint8_t>();
  const playout::Depth depth{1 + choice % 12, choice < 192};
  Listener listener;
  std::uint64_t tick = 0;
  for (int steps = 0; steps < 500 && !input.rest.empty(); ++steps) {
    const auto op = input.next<std::uint8_t>();
    const auto here = static_cast<playout::Tick>(tick);
    if (op < 128) {
      listener.buffer.on_frame(
          here, op % 8 == 0, input.take(op < 120 ? op / 4 : input.next<std::uint16_t>() % 450), listener.now);
      ++tick;
    } else if (op < 208) {
      if (!listener.pull(op < 200 ? dsp::kBlock : 1 + input.next<std::uint8_t>(), depth)) return 0;
    } else if (op < 232) {
      tick += static_cast<std::uint64_t>(input.next<std::int8_t>());
    } else if (op < 236) {
      tick = input.next<std::uint64_t>();
    } else if (op < 244) {
      listener.now += input.next<std::uint16_t>();
    } else if (op < 254) {
      listener.buffer.on_quiet(here, static_cast<playout::Tick>(tick + input.next<std::uint8_t>()),
                               listener.now);
    } else {
      listener.buffer.on_end(here, listener.now);
    }
  }
  // Whatever was sent, the voice comes free soon after the end.
  listener.buffer.on_end(static_cast<playout::Tick>(tick), listener.now);
  for (int pulls = 0; listener.pull(dsp::kBlock, depth); ++pulls) {
    if (pulls > 2000) std::abort();
  }
  return 0;
}
