#pragma once

#include <algorithm>
#include <memory_resource>
#include <string>
#include <unordered_set>
#include <vector>

#include "libs/model/feed.h"

namespace wilco::routing {

struct Transmission;

// One listener hearing one transmission. The fields after the first are for the Room's owner.
struct Hearing {
  Transmission* transmission = nullptr;
  std::uint16_t handle = 0;
  std::uint32_t records_sent = 0;
};

// What a connected player has asked not to be sent. Both lists are sorted.
struct Interests {
  std::vector<model::NetKey> nets_off;
  std::vector<std::string> blocked_players;
};

// What fan-out reads is in its first cache line.
struct alignas(64) Member {
  explicit Member(std::pmr::memory_resource* memory) : hearings(memory) {}

  Hearing* find_hearing(const Transmission& transmission) {
    const auto found = std::ranges::find(hearings, &transmission, &Hearing::transmission);
    return found == hearings.end() ? nullptr : &*found;
  }
  bool is_muted(Time now) const { return now < muted_until; }

  std::pmr::vector<Hearing> hearings;
  void* owner = nullptr;               // The Room's owner's.
  std::uint64_t mark = 0;              // Scratch, for building an audience with no one in it twice.
  std::optional<Interests> interests;  // Empty while it is not listening.
  model::Session session;              // Its blocked_players are sorted.
  Time muted_until{};
  Transmission* latest = nullptr;
  Transmission* previous = nullptr;
};

using MemberSet = std::unordered_set<Member*>;

}  // namespace wilco::routing
