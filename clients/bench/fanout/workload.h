#pragma once

#include <string>
#include <vector>

#include "libs/model/net.h"

namespace wilco::bench {

using Player = std::uint32_t;  // Numbered from 0, room after room.

struct NetPlan {
  model::Net net;
  std::uint32_t talkers;           // At a time, in a room.
  std::uint32_t talkers_in_group;  // At most.
  // Seats of one group hear each other.
  std::uint32_t (*group_of)(std::uint32_t seat);
};

// What goes on in each room. Its size is a number of rooms, or of listeners if it is one room.
struct Workload {
  std::string name;
  std::uint32_t room_size;  // 0: one room, as large as asked.
  std::uint32_t usual_size;
  std::vector<NetPlan> nets;
  bool flies = false;        // With teams, flights and streamed positions.
  bool never_stops = false;  // No talker lets go of the key.

  bool is_one_room() const { return room_size == 0; }
  std::uint32_t players(std::uint32_t size) const {
    return is_one_room() ? size + nets[0].talkers : size * room_size;
  }
  std::uint32_t room_of(Player player) const { return is_one_room() ? 0 : player / room_size; }
  std::uint32_t seat_of(Player player) const { return is_one_room() ? player : player % room_size; }
  std::uint32_t group_of(Player player, std::size_t net) const { return nets[net].group_of(seat_of(player)); }
  bool hears(Player listener, Player talker, std::size_t net) const {
    return listener != talker && room_of(listener) == room_of(talker) &&
           group_of(listener, net) == group_of(talker, net);
  }
};

const std::vector<Workload>& workloads();
const Workload& workload_named(std::string_view name);

// The groups of a workload that flies.
std::uint32_t team_of(std::uint32_t seat);
std::uint32_t flight_of(std::uint32_t seat);
std::uint32_t dogfight_of(std::uint32_t seat);

}  // namespace wilco::bench
