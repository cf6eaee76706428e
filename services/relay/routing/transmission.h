#pragma once

#include <memory_resource>
#include <string>
#include <vector>

#include "libs/model/net.h"
#include "services/relay/routing/member.h"

namespace wilco::routing {

// A team, a formation, or 0 for the whole of a net. Never reused in a room.
using GroupId = std::uint64_t;

// A transmission's place in the queue for one audience.
struct Claim {
  GroupId group = 0;
  bool held = false;
};

struct Transmission {
  Transmission(Member& talker, model::TransmissionId id, model::NetKey net_key,
               std::pmr::memory_resource* memory)
      : talker(&talker), id(id), net_key(net_key), claims(memory), audience(memory), text(memory) {}

  Time due_at = kNever;  // When its next frame is expected. The Room's owner keeps it.
  Member* talker;
  model::TransmissionId id;
  model::NetKey net_key;
  const model::Net* net = nullptr;  // Null if the table has no such net.
  model::Floor floor = model::Floor::kUnknown;
  bool incumbent = false;  // It held a slot on the relay that the room has just left.
  bool over = false;       // It has no slot, and stays a moment for frames that were overtaken.
  Time heard_at{};
  std::pmr::vector<Claim> claims;
  std::pmr::vector<Member*> audience;  // On a proximity net, those in range: each hears only the nearest few.
  std::uint64_t audience_version = 0;

  // The Room's owner's.
  std::uint16_t next_sequence = 0;
  std::pmr::string text;
};

}  // namespace wilco::routing
