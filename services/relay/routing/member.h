#pragma once

#include <algorithm>
#include <memory_resource>
#include <string>
#include <unordered_set>
#include <vector>

#include "libs/model/feed.h"

namespace wilco::routing {

struct Transmission;

// How routing and its owner name a member to each other. Small, and reused once the member has gone.
using MemberIndex = std::uint32_t;

// A player's or a team's id in 64 bits, so that holding one takes no memory. 0 is the empty id.
enum class NameHash : std::uint64_t {};

inline NameHash hash_name(std::string_view name) {
  return NameHash{name.empty() ? 0 : std::hash<std::string_view>{}(name) | 1U};
}

// Players by hash: a tenth of the size of their ids. A collision can only block one player too many.
class BlockList {
 public:
  BlockList() = default;
  explicit BlockList(const std::vector<std::string>& players) : hashes_(players.size()) {
    std::ranges::transform(players, hashes_.begin(), hash_name);
    std::ranges::sort(hashes_);
  }
  bool contains(NameHash player) const { return std::ranges::binary_search(hashes_, player); }

 private:
  std::vector<NameHash> hashes_;
};

// What a connected player has asked not to be sent.
struct Interests {
  std::vector<model::NetKey> nets_off;
  BlockList blocked;
};

// Whom a talker meant to reach: the net, and what the talker had been told when the key went down. A team or
// kind that it had not been told is taken to be the first that there is.
struct Intent {
  model::NetKey net{};
  NameHash team{};
  std::optional<model::NetKind> kind;
};

// A session in a room. Outside routing it is only ever read.
struct Member {
  Member(MemberIndex index, std::pmr::memory_resource* memory) : index(index), hearing(memory) {}

  bool is_muted(Time now) const { return now < muted_until; }

  // Roster's.
  MemberIndex index;
  NameHash player{};
  NameHash team{};
  NameHash former_team{};
  Time team_changed_at{};
  BlockList blocked;       // By the game.
  model::Session session;  // Without its blocked_players.
  Time muted_until{};

  // Audiences'.
  std::optional<Interests> interests;  // Empty while it is not listening. Its nets are sorted.
  std::pmr::vector<Transmission*> hearing;
  std::uint64_t mark = 0;  // Scratch, for building an audience with no one in it twice.

  // FloorControl's.
  Intent intent;
  Transmission* transmission = nullptr;
};

using MemberSet = std::unordered_set<Member*>;

}  // namespace wilco::routing
