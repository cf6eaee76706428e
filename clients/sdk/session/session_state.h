#pragma once

#include <memory>
#include <utility>

#include "clients/sdk/session/net_choice.h"
#include "wilco/events.h"

namespace wilco::sdk {

// Numbers a client's joins and leaves, so that news of an earlier room can be told from the present one's.
enum class RoomSerial : std::uint64_t {};
inline RoomSerial next(RoomSerial serial) { return RoomSerial{std::to_underlying(serial) + 1}; }

struct RoomStatus {
  RoomSerial serial{};
  VoiceState connection = VoiceState::kNotJoined;
  std::string message;  // Why it is disconnected.
  std::shared_ptr<const wire::Briefing> briefing = std::make_shared<wire::Briefing>();
  DefaultNets defaults;
  std::string transmitting_on;
  std::optional<Refusal> refusal;
};

// All that the game can ask of a ClientSession, as of its last poll.
struct SessionState {
  RoomStatus room;
  std::vector<Talker> on_air;
  Stats stats;  // Those that the link knows.
  std::uint64_t speeches_ended = 0;
};

// Events in the order they happened, until the host collects them.
using EventList = std::vector<Event>;

}  // namespace wilco::sdk
