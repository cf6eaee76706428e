#include "services/control/core/nets.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "services/control/core/rooms.h"

namespace wilco::control {
namespace {

constexpr std::size_t kMembershipsPerSession = 10;

template <typename Table>
auto* find_private(Table& table, const std::string& id) {
  const auto found = std::ranges::find(table, id, &model::Net::id);
  return found != table.end() && found->kind == model::NetKind::kPrivate ? &*found : nullptr;
}

bool is_member(const Room& room, const model::Net& net, const std::string& player) {
  const MembershipRecord* record = find_in(room.memberships, NamePair{player, net.id});
  return record != nullptr ? record->member : std::ranges::binary_search(net.members, player);
}

void drop_outdated_memberships(State& state, Room& room, const model::NetTable& before) {
  if (room.memberships.empty()) return;
  std::set<std::string> unchanged;
  for (const model::Net& net : before) {
    const model::Net* now = find_private(state.table_of(room), net.id);
    if (now != nullptr && now->members == net.members) unchanged.insert(net.id);
  }
  for (auto at = room.memberships.begin(); at != room.memberships.end();) {
    const MembershipRecord& record = (at++)->second;
    if (!unchanged.contains(record.net)) state.erase(record);
  }
}

}  // namespace

model::NetTable nets_of(const State& state, const Room& room) {
  model::NetTable table = state.table_of(room);
  if (room.memberships.empty()) return table;
  for (model::Net& net : table) {
    std::erase_if(net.members,
                  [&](const std::string& player) { return room.memberships.contains({player, net.id}); });
  }
  for (const auto& [key, record] : room.memberships) {
    model::Net* net = find_private(table, record.net);
    if (record.member && net != nullptr) net->members.push_back(record.player);
  }
  for (model::Net& net : table) std::ranges::sort(net.members);
  return table;
}

bool is_in_private_net(const State& state, const Room& room, const std::string& player,
                       const std::string& net) {
  const model::Net* found = find_private(state.table_of(room), net);
  return found != nullptr && is_member(room, *found, player);
}

std::vector<std::string> private_nets_of(const State& state, const Room& room, const std::string& player) {
  std::vector<std::string> ids;
  for (const model::Net& net : state.table_of(room)) {
    if (net.kind == model::NetKind::kPrivate && is_member(room, net, player)) ids.push_back(net.id);
  }
  return ids;
}

Status prepare_table(const World& world, model::NetTable& nets) {
  const model::Limits& limits = world.options.limits;
  WILCO_TRY(model::validate(nets, limits.nets_per_room));
  for (model::Net& net : nets) {
    std::ranges::sort(net.members);
    net.members.erase(std::ranges::unique(net.members).begin(), net.members.end());
    if (net.members.size() > limits.sessions_per_room) {
      return limit_reached("a net's members", limits.sessions_per_room, "--max-sessions-per-room");
    }
  }
  return {};
}

Result<model::NetTable> edit_table(model::NetTable table, const model::NetTable& nets,
                                   const std::vector<std::string>& remove) {
  WILCO_TRY(model::validate(nets, model::kMaxNetsOnWire));
  const std::set<std::string> removed(remove.begin(), remove.end());
  std::erase_if(table, [&](const model::Net& net) { return removed.contains(net.id); });
  const bool has_new_default = std::ranges::any_of(nets, &model::Net::is_default);
  ByName<std::size_t> places;
  for (model::Net& net : table) {
    net.is_default = net.is_default && !has_new_default;
    places.emplace(net.id, places.size());
  }
  for (const model::Net& net : nets) {
    const std::size_t* place = find_in(places, net.id);
    (place == nullptr ? table.emplace_back() : table[*place]) = net;
  }
  return table;
}

Status set_default_nets(World& world, model::NetTable nets) {
  WILCO_TRY(prepare_table(world, nets));
  SettingsRecord settings = world.state.settings;
  const model::NetTable before = std::exchange(settings.nets, std::move(nets));
  world.state.put(std::move(settings));
  for (auto& [name, room] : world.state.rooms) {
    if (!room.record.nets) drop_outdated_memberships(world.state, room, before);
  }
  return {};
}

Status configure_default_nets(World& world, model::NetTable nets) {
  if (world.state.settings.configured_nets == nets) return {};
  SettingsRecord settings = world.state.settings;
  settings.configured_nets = nets;
  world.state.put(std::move(settings));
  return set_default_nets(world, std::move(nets));
}

Status set_room_nets(World& world, const std::string& room, std::optional<model::NetTable> nets) {
  const auto found = find_room(world, room);
  WILCO_TRY(found);
  if (nets) WILCO_TRY(prepare_table(world, *nets));
  RoomRecord record = (*found)->record;
  if (record.nets == nets) return {};
  const model::NetTable before = world.state.table_of(**found);
  record.nets = std::move(nets);
  world.state.put(std::move(record));
  drop_outdated_memberships(world.state, **found, before);
  return {};
}

void set_server_voice(World& world, bool enabled) {
  SettingsRecord settings = world.state.settings;
  settings.voice_enabled = enabled;
  world.state.put(std::move(settings));
}

Status set_membership(World& world, Room& room, const std::string& player, const std::string& net,
                      bool member) {
  WILCO_TRY(model::validate_id("player", player));
  const model::Net* found = find_private(world.state.table_of(room), net);
  if (found == nullptr) {
    return Error{ErrorCode::kNotFound, fmt::format("room {} has no private net {}",
                                                   model::quoted(room.record.name), model::quoted(net))};
  }
  if (is_member(room, *found, player) == member) return {};
  MembershipRecord record{room.record.name, player, net, member};
  const std::size_t most = kMembershipsPerSession * world.options.limits.sessions_per_room;
  if (std::ranges::binary_search(found->members, player) == member) {
    world.state.erase(std::move(record));
  } else if (member && room.memberships.size() >= most) {
    return limit_reached("a room's private memberships", most, "--max-sessions-per-room");
  } else {
    world.state.put(std::move(record));
  }
  return {};
}

void leave_private_nets(World& world, Room& room, const std::string& player) {
  for (const std::string& net : private_nets_of(world.state, room, player)) {
    std::ignore = set_membership(world, room, player, net, false);  // Leaving a net one is in cannot fail.
  }
}

}  // namespace wilco::control
