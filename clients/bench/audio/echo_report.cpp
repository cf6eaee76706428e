#include "clients/bench/audio/delivery.h"
#include "clients/bench/audio/pesq.h"
#include "clients/bench/audio/reports.h"
#include "clients/bench/audio/webrtc_program.h"
#include "clients/bench/common/process.h"
#include "clients/bench/common/scratch_folder.h"
#include "clients/sdk/capture/echo_canceller.h"
#include "libs/acoustics/room.h"
#include "libs/dsp/biquad.h"

namespace wilco::bench {
namespace {

// The far end talks throughout. In milliseconds:
constexpr int kFirstWordsEnd = 2000;
constexpr int kBothTalk = 8000;
constexpr int kBothTalkEnd = 14'000;
constexpr int kRoomChanges = 15'500;
constexpr int kCallEnd = 20'000;

constexpr float kRoomNoise = 0.0003F;
constexpr int kRecoveryWindow = 250;
constexpr double kRecoveredDb = 20;

struct Loudspeaker {
  const char* name;
  float distortion;
  // A filter ahead of the distortion, which a canceller's memoryless model cannot follow.
  double equaliser_hz = 0;
};

struct EchoCall {
  Pcm played;
  Pcm near;  // Only while both talk.
  Pcm captured;
};

std::span<const float> between(const Pcm& pcm, int from_ms, int to_ms) {
  return std::span(pcm).subspan(dsp::milliseconds(from_ms), dsp::milliseconds(to_ms - from_ms));
}

Pcm in_a_loop(std::span<const Pcm> recordings, int ms) {
  Pcm all;
  for (const Pcm& recording : recordings) all.insert(all.end(), recording.begin(), recording.end());
  if (dsp::rms(all) == 0) throw std::runtime_error("each half of the recordings needs some speech");
  Pcm pcm(dsp::milliseconds(ms));
  for (std::size_t i = 0; i < pcm.size(); ++i) pcm[i] = all[i % all.size()];
  return pcm;
}

EchoCall make_call(std::span<const Pcm> speech, const Loudspeaker& speaker, std::uint32_t seed) {
  EchoCall call{.played = in_a_loop(speech.subspan(speech.size() / 2), kCallEnd),
                .near = in_a_loop(speech.first(speech.size() / 2), kBothTalkEnd - kBothTalk)};
  Pcm sound = call.played;
  dsp::Biquad equaliser;
  if (speaker.equaliser_hz > 0) equaliser.tune(dsp::Biquad::high_pass(speaker.equaliser_hz));
  equaliser.process(sound);
  sound = acoustics::overdriven(sound, speaker.distortion);

  call.captured = acoustics::echo_in({.delay_ms = 150, .ppm = 50, .seed = 2 * seed}, sound);
  const Pcm moved = acoustics::echo_in({.delay_ms = 151.3, .ppm = 50, .seed = 2 * seed + 1}, sound);
  std::ranges::copy(between(moved, kRoomChanges, kCallEnd), &call.captured[dsp::milliseconds(kRoomChanges)]);
  const float gain = dsp::rms(call.near) / dsp::rms(call.captured);
  for (std::uint32_t index = seed << 24; float& sample : call.captured) {
    sample = gain * sample + kRoomNoise * std::numbers::sqrt3_v<float> * dsp::noise(index++);
  }
  for (std::size_t i = 0; i < call.near.size(); ++i)
    call.captured[dsp::milliseconds(kBothTalk) + i] += call.near[i];
  return call;
}

Pcm cancel_with_wilco(const EchoCall& call) {
  dsp::Tape played;
  const dsp::Tape unused;
  capture::EchoCanceller canceller({played, unused, unused});
  Pcm out = call.captured;
  for (dsp::Samples at = 0; at < std::ssize(out); at += dsp::kBlock) {
    played.write(std::span(call.played).subspan(at, dsp::kBlock));
    dsp::Block block;
    std::copy_n(&out[at], block.size(), block.begin());
    canceller.process(block, at, at + dsp::kBlock);
    std::ranges::copy(block, &out[at]);
  }
  return out;
}

Pcm cancel_with_aec3(EchoCall call) {
  const ScratchFolder folder;
  const std::string input = folder.path() / "call";
  const std::string output = folder.path() / "left";
  {
    ValueFile file(input, std::ios::out);
    file(call.played);
    file(call.captured);
  }
  Process({webrtc_program("aec3"), input, output}, folder.path() / "log").wait_for_success();
  ValueFile(output, std::ios::in)(call.captured);
  return call.captured;
}

double reduction_db(const EchoCall& call, const Pcm& out, int from_ms, int to_ms) {
  return 20 * std::log10(dsp::rms(between(call.captured, from_ms, to_ms)) /
                         (dsp::rms(between(out, from_ms, to_ms)) + 1e-9));
}

// To the end of the last window that has an echo and too little reduction.
double recovery_seconds(const EchoCall& call, const Pcm& out) {
  const float audible = 0.3F * dsp::rms(between(call.captured, kRoomChanges, kCallEnd));
  int recovered = kRoomChanges;
  for (int from = kRoomChanges; from < kCallEnd; from += kRecoveryWindow) {
    const int to = from + kRecoveryWindow;
    const bool has_echo = dsp::rms(between(call.captured, from, to)) > audible;
    if (has_echo && reduction_db(call, out, from, to) < kRecoveredDb) recovered = to;
  }
  return (recovered - kRoomChanges) / 1000.0;
}

}  // namespace

Report echo_report(const AudioOptions& options) {
  const auto pesq = Pesq::find(options.pesq_python);
  if (!pesq) throw std::runtime_error(options.pesq_python + " has no pesq package: give --pesq-python");
  const std::vector<Pcm> speech = load_speech(options.speech);
  if (speech.size() < 2) throw std::runtime_error("--speech needs two recordings or more: one for each end");

  Report rows = Report::array();
  for (const Loudspeaker& speaker : {Loudspeaker{"linear", 0},
                                     {"saturating", 0.05F},
                                     {"saturating", 0.18F},
                                     {"saturating", 0.37F},
                                     {"equalised", 0.18F, 400}}) {
    const EchoCall call = make_call(speech, speaker, options.seed);
    const auto add_row = [&](const char* canceller, const Pcm& out) {
      const auto both = between(out, kBothTalk, kBothTalkEnd);
      rows.push_back({{"speaker", speaker.name},
                      {"distortion_percent", std::lround(100 * speaker.distortion)},
                      {"canceller", canceller},
                      {"first_2s_db", reduction_db(call, out, 0, kFirstWordsEnd)},
                      {"reduction_db", reduction_db(call, out, kFirstWordsEnd, kBothTalk)},
                      {"recovery_s", recovery_seconds(call, out)},
                      {"double_talk_pesq", pesq->score({call.near}, {Pcm(both.begin(), both.end())})}});
    };
    add_row("wilco", cancel_with_wilco(call));
    add_row("aec3", cancel_with_aec3(call));
  }
  return {{"calls", rows}};
}

}  // namespace wilco::bench
