#pragma once

#include <memory>

#include "libs/dsp/audio.h"
#include "libs/model/limits.h"

namespace wilco::playout {

// A frame's number within its transmission.
using Tick = std::int64_t;

// The frames of one transmission that have arrived and not yet played. Its user keeps to a window of kTicks.
class PacketBuffer {
 public:
  // 2.56 s: more than is ever worth playing late.
  static constexpr Tick kTicks = 128;

  struct Packet {
    Tick tick = -1;
    dsp::Samples arrival = 0;
    std::uint16_t size = 0;  // 0: the talker fell silent here.
    bool resumes = false;    // The first frame of a talkspurt.

    bool is_silence() const { return size == 0; }
  };

  void clear() {
    packets_.fill({});
    last_ = -1;
  }

  void put(Tick tick, dsp::Samples arrival, Bytes payload, bool resumes) {
    packets_[tick % kTicks] = {tick, arrival, static_cast<std::uint16_t>(payload.size()), resumes};
    std::ranges::copy(payload, bytes_of(tick));
    last_ = std::max(last_, tick);
  }

  const Packet* find(Tick tick) const {
    const Packet& packet = packets_[tick % kTicks];
    return packet.tick == tick ? &packet : nullptr;
  }

  const Packet* first_from(Tick first) const {
    for (Tick tick = first; tick <= std::min(last_, first + kTicks - 1); ++tick) {
      if (const Packet* packet = find(tick)) return packet;
    }
    return nullptr;
  }

  // The one with the highest tick, played or not. Null before the first.
  const Packet* newest() const { return last_ < 0 ? nullptr : find(last_); }

  Bytes payload(const Packet& packet) const { return {bytes_of(packet.tick), packet.size}; }

 private:
  std::uint8_t* bytes_of(Tick tick) const { return &bytes_[tick % kTicks * model::kMaxFrameBytes]; }

  std::array<Packet, kTicks> packets_;
  Tick last_ = -1;
  std::unique_ptr<std::uint8_t[]> bytes_ =
      std::make_unique_for_overwrite<std::uint8_t[]>(kTicks * model::kMaxFrameBytes);
};

}  // namespace wilco::playout
