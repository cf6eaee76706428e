#pragma once

// All that the real-time threads share with the others. None of it can make them wait.

#include <readerwriterqueue/readerwriterqueue.h>

#include <variant>

#include "clients/sdk/mix/mixer.h"
#include "clients/sdk/mix/radio.h"
#include "clients/sdk/playout/jitter_buffer.h"
#include "clients/sdk/session/latest.h"
#include "libs/dsp/tape.h"
#include "libs/model/ids.h"
#include "wilco/audio.h"
#include "wilco/settings.h"

namespace wilco::sdk {

struct VoiceStyle {
  mix::Reception reception;
  mix::MixRoute route;
  bool has_offset = false;
};

// From the ClientSession to pull(), about one transmission.
struct VoiceMessage {
  struct Open {
    model::TalkerId talker{};
    VoiceStyle style;
  };
  struct EncodedFrame {
    playout::Tick tick = 0;
    bool resumes = false;
    std::uint16_t size = 0;
    std::array<std::uint8_t, model::kMaxFrameBytes> bytes;
  };
  struct QuietTicks {
    playout::Tick first = 0;
    playout::Tick last = 0;
  };
  struct EndTick {
    playout::Tick end = 0;
  };
  using Body = std::variant<Open, VoiceStyle, EncodedFrame, QuietTicks, EndTick>;

  TransmissionId transmission{};
  std::uint64_t generation = 0;
  Time arrival;
  Body body;
};

// From the game to pull().
struct Scene {
  mix::MixSettings mix;
  playout::Depth depth;
  Layers layers;
  model::Vec3 listener;
};

struct Exchange {
  // Written by push().
  dsp::Tape captured;
  std::atomic<float> mic_level = 0;

  // Written by pull().
  dsp::Tape played;
  dsp::Tape taken;  // In step with `played`: the talkers that a TalkerSink kept out of the mix.
  std::atomic<dsp::Samples> pull_size = 0;
  std::atomic<float> music_gain = 1;
  std::atomic<float> limiter_gain = 1;
  std::array<std::atomic<std::uint64_t>, 4> outcomes{};  // By playout::PlayoutObserver::Outcome.

  // Written by push_echo_reference().
  dsp::Tape game_output;

  // Raised by either of those two for each block that is not silent.
  std::atomic<std::uint32_t> audible_blocks = 0;

  // Written by the ClientSession. It raises the generation when pulls have stopped, which voids all it sent
  // before. The queue holds the burst of 32 talkers that follows a stall of over a second.
  moodycamel::ReaderWriterQueue<VoiceMessage> voice{2047};
  std::atomic<std::uint64_t> generation = 0;

  // Written by the game, under the client's lock.
  Latest<Scene> scene;
  std::atomic<bool> capturing = true;
  std::atomic<std::size_t> input_channel = 0;
  std::atomic<dsp::Samples> capture_delay = 0;  // Of the input's resampler.

  // Where on `captured` the sample that is being captured now will be.
  dsp::Samples capture_position() const { return captured.end() + capture_delay; }
};

}  // namespace wilco::sdk
