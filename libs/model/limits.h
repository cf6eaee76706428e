#pragma once

#include <chrono>
#include <cstddef>

namespace wilco::model {

inline constexpr std::size_t kMaxIdBytes = 64;
inline constexpr std::size_t kMaxNameBytes = 128;
inline constexpr std::size_t kMaxReasonBytes = 256;  // What a kicked player is told.
inline constexpr std::size_t kMaxSubtitleBytes = 512;
inline constexpr std::size_t kMaxFrameBytes = 400;
inline constexpr std::size_t kMaxBlockedPlayers = 1000;
inline constexpr std::size_t kMaxNetsOnWire =
    4096;  // The most that the nets-per-room count can be raised to.
inline constexpr std::size_t kMaxConfigFileBytes = 1 << 20;

// A frame, and one step of a sequence number.
inline constexpr std::chrono::milliseconds kTick{20};

// The counts that operators can raise.
struct Limits {
  std::size_t sessions_per_room = 10'000;
  std::size_t nets_per_room = 256;
  std::size_t sessions = 100'000;
  std::size_t rooms = 20'000;
  // The counts above multiply to more than a machine holds, so the size of all rooms together has a limit
  // too.
  std::size_t state_mib = 512;

  std::size_t state_bytes() const { return state_mib << 20U; }
};

}  // namespace wilco::model
