#pragma once

#include "clients/sdk/capture/microphone.h"
#include "clients/sdk/playout/decoder.h"
#include "tests/signals/signals.h"

namespace wilco::testing {

inline constexpr model::NetKey kTeam = model::net_key("team");
inline constexpr model::NetKey kFlight = model::net_key("flight");
inline constexpr model::NetKey kAtc = model::net_key("atc");

struct Sent {
  model::NetKey net{};
  std::string text;
  std::vector<ByteVector> ticks;  // Empty for silence.
  std::vector<Time> times;
  bool ended = false;

  auto frames() const {
    return std::ranges::count_if(ticks, [](const ByteVector& tick) { return !tick.empty(); });
  }

  Pcm decoded() const {
    playout::Decoder decoder;
    decoder.reset();
    Pcm pcm(ticks.size() * dsp::kFrame);
    for (std::size_t i = 0; i < ticks.size(); ++i) {
      if (!ticks[i].empty())
        decoder.decode(ticks[i], std::span(pcm).subspan(i * dsp::kFrame).first<dsp::kFrame>());
    }
    return pcm;
  }
};

struct RecordingUplink final : capture::Uplink {
  void begin(model::NetKey net, std::string_view text, Time /*now*/) override {
    sent.push_back({net, std::string(text)});
  }
  void frame(Bytes payload, bool last, Time now) override {
    sent.back().ticks.emplace_back(payload.begin(), payload.end());
    sent.back().times.push_back(now);
    sent.back().ended = last;
  }
  void silence(Time now) override { frame({}, false, now); }
  void end(Time /*now*/) override { sent.back().ended = true; }
  bool connected() const override { return online; }
  model::Floor floor() const override { return standing; }
  int listener_loss_percent() const override { return loss; }
  std::optional<Time> boundary_hint(Time /*now*/) const override { return hint; }

  std::vector<Sent> sent;
  bool online = true;
  model::Floor standing = model::Floor::kGranted;
  int loss = 0;
  std::optional<Time> hint;
};

// A microphone in virtual time, polled only when it asks to be.
struct MicRig {
  explicit MicRig(capture::GateSettings gate = {}, bool noise_filter = false) {
    mic.configure({.noise_filter = noise_filter, .gate = gate}, now);
    keys(false, false);
  }

  void keys(bool primary, bool secondary, model::NetKey selected = kTeam) {
    mic.set_controls({primary, secondary, selected, kFlight}, captured.end(), now);
    poll_at = mic.poll(false, now);
  }

  void wait(Duration time) {
    const Time until = now + time;
    while (poll_at < until) {
      now = std::max(now, poll_at);
      poll_at = mic.poll(false, now);
    }
    now = until;
  }

  void speak(PcmView pcm, std::size_t block = dsp::kBlock) {
    while (!pcm.empty()) {
      const PcmView part = pcm.first(std::min(block, pcm.size()));
      wait(dsp::to_duration(std::ssize(part)));
      captured.write(part);
      pcm = pcm.subspan(part.size());
    }
  }

  // All that was sent, at the times when it was captured, to within two frames.
  Pcm heard(std::size_t length) const {
    Pcm pcm(length);
    for (const Sent& transmission : sent) {
      if (transmission.ticks.empty()) continue;
      const Pcm decoded = transmission.decoded();
      const dsp::Samples start = dsp::to_samples(transmission.times.back() - kStart) - std::ssize(decoded);
      for (dsp::Samples at = start; const float sample : decoded) {
        if (at >= 0 && at < std::ssize(pcm)) pcm[at] = sample;
        ++at;
      }
    }
    return pcm;
  }

  static constexpr Time kStart{std::chrono::seconds(100)};

  dsp::Tape captured;
  dsp::Tape played;
  dsp::Tape taken;
  dsp::Tape game;
  RecordingUplink uplink;
  std::vector<Sent>& sent = uplink.sent;
  capture::Microphone mic{captured, {played, taken, game}, uplink};
  Time now = kStart;
  Time poll_at = kNever;
};

}  // namespace wilco::testing
