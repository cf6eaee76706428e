#pragma once

// What streams in about sessions, and is never stored. These may be called at any time.

#include "services/control/core/world.h"

namespace wilco::control {

enum class MoveOutcome : std::uint8_t { kAccepted, kUnknown, kWithoutPosition, kStale, kInvalid };

// One batch of streamed positions for one room. It counts as word from the game.
class PositionBatch {
 public:
  PositionBatch(World& world, std::string_view room, std::optional<WallTime> sampled);

  MoveOutcome move(std::string_view player, const model::Vec3& to);

 private:
  World& world_;
  Room* room_;
  std::optional<WallTime> sampled_;
  std::vector<model::SessionId>* moved_ = nullptr;
};

// A relay reports on each connection every 5 s.
inline constexpr Duration kConnectionStaleAfter = std::chrono::seconds(15);

void take_session_event(World& world, const model::SessionEvent& event);
void mark_disconnected(World& world, Room& room, SessionRecord& record);

// The id of the net it is on the air on, or nothing.
std::string transmitting_on(const State& state, const Room& room, const SessionRecord& record);

}  // namespace wilco::control
