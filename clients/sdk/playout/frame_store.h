#pragma once

#include <memory>

#include "libs/dsp/audio.h"
#include "libs/model/limits.h"

namespace wilco::playout {

using Tick = std::int64_t;

// What has arrived for the next ticks of one stream. Its user keeps to a window of kTicks.
class FrameStore {
 public:
  static constexpr Tick kTicks = 64;

  struct Entry {
    Tick tick = -1;
    dsp::Samples arrival = 0;
    std::uint16_t size = 0;  // 0: the talker fell silent here.
    bool resumes = false;

    bool is_silence() const { return size == 0; }
  };

  void clear() { entries_.fill({}); }

  void put(Tick tick, dsp::Samples arrival, Bytes payload, bool resumes) {
    entries_[tick % kTicks] = {tick, arrival, static_cast<std::uint16_t>(payload.size()), resumes};
    std::ranges::copy(payload, bytes_of(tick));
  }

  const Entry* find(Tick tick) const {
    const Entry& entry = entries_[tick % kTicks];
    return entry.tick == tick ? &entry : nullptr;
  }

  const Entry* first_from(Tick first) const {
    for (Tick tick = first; tick < first + kTicks; ++tick) {
      if (const Entry* entry = find(tick)) return entry;
    }
    return nullptr;
  }

  Bytes payload(const Entry& entry) const { return {bytes_of(entry.tick), entry.size}; }

 private:
  std::uint8_t* bytes_of(Tick tick) const { return &bytes_[tick % kTicks * model::kMaxFrameBytes]; }

  std::array<Entry, kTicks> entries_;
  std::unique_ptr<std::uint8_t[]> bytes_ =
      std::make_unique_for_overwrite<std::uint8_t[]>(kTicks * model::kMaxFrameBytes);
};

}  // namespace wilco::playout
