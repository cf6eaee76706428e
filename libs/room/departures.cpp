#include "libs/room/departures.h"

#include <algorithm>

#include "libs/room/private_nets.h"

namespace wilco::room {
namespace {

bool holds_a_place(const Model& room, const DepartureRecord& departure) {
  return !departure.anchors.empty() || std::ranges::any_of(room.nets(), [&](const model::Net& net) {
    return std::ranges::binary_search(net.members, departure.player);
  });
}

}  // namespace

void note_departure(Model& room, const std::string& player, const std::string& team) {
  DepartureRecord departure{room.name(), player, team, paired_with(room.groups().anchors, player)};
  if (holds_a_place(room, departure)) room.put(std::move(departure));
}

void note_anchor_lost(Model& room, const std::string& player, const std::string& formation) {
  const DepartureRecord* found = find_in(room.groups().departures, player);
  if (found == nullptr || std::ranges::count(found->anchors, formation) == 0) return;
  DepartureRecord departure = *found;
  std::erase(departure.anchors, formation);
  const bool erased = !holds_a_place(room, departure);
  room.apply(std::move(departure), erased);
}

void note_net_given(Model& room, const std::string& player, const std::string& net) {
  const DepartureRecord* found = find_in(room.groups().departures, player);
  if (found == nullptr || std::ranges::count(found->new_nets, net) > 0) return;
  DepartureRecord departure = *found;
  departure.new_nets.push_back(net);
  room.put(std::move(departure));
}

void restore_history(Model& room, PlayerHistory history) {
  DepartureRecord& departure = history.departure;
  leave_private_nets(room, departure.player, Nets::kJoinedAndListed, history.private_nets);
  departure.room = room.name();
  if (room.find_session(departure.player) == nullptr && holds_a_place(room, departure))
    room.put(std::move(departure));
}

}  // namespace wilco::room
