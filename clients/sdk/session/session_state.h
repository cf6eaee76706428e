#pragma once

#include <memory>

#include "libs/wire/messages.h"
#include "wilco/events.h"

namespace wilco::sdk {

// Numbers a client's joins and leaves, so that news of an earlier room can be told from the present one's.
enum class RoomSerial : std::uint64_t {};
inline RoomSerial next(RoomSerial serial) { return RoomSerial{static_cast<std::uint64_t>(serial) + 1}; }

struct RoomState {
  RoomSerial serial{};
  VoiceState connection = VoiceState::kNotJoined;
  std::string message;  // Why it is disconnected.
  std::shared_ptr<const wire::Briefing> briefing = std::make_shared<wire::Briefing>();
  std::string transmitting_on;
  std::optional<Refusal> refusal;
};

// All that the game can ask of a Session, as of its last poll.
struct SessionState {
  RoomState room;
  std::vector<Talker> on_air;
  Stats stats;  // Those that the link knows.
  std::uint64_t speeches_ended = 0;
};

// Events in the order they happened, until the host collects them.
using EventList = std::vector<Event>;

}  // namespace wilco::sdk
