#include "services/control/core/nets.h"

#include <algorithm>

#include "libs/room/private_nets.h"
#include "services/control/core/budget.h"
#include "services/control/core/rooms.h"
#include "services/control/core/stored_room.h"

namespace wilco::control {

model::NetTable nets_of(const State& state, const Room& room) {
  return room::with_present_members(room, state.table_of(room));
}

bool is_in_private_net(const State& state, const Room& room, const std::string& player,
                       const std::string& net) {
  const model::Net* found = room::find_private_net(state.table_of(room), net);
  return found != nullptr && room::is_member(room, *found, player);
}

Status prepare_table(const World& world, model::NetTable& nets) {
  const model::Limits& limits = world.options.limits;
  WILCO_TRY(model::validate(nets, limits.nets_per_room));
  room::sort_members(nets);
  for (const model::Net& net : nets) {
    if (net.members.size() > limits.sessions_per_room) {
      return limit_reached("a net's members", limits.sessions_per_room, "--max-sessions-per-room");
    }
  }
  return check_table_size(nets);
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
  const room::TableChange change(settings.nets, nets);
  settings.nets = std::move(nets);
  world.state.put(std::move(settings));
  for (auto& [name, room] : world.state.rooms) {
    StoredRoom stored(world, room);
    if (!room.record.nets) change.apply_to(stored);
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
  StoredRoom stored(world, **found);
  if ((*found)->record.nets != nets) room::set_nets(stored, std::move(nets));
  return {};
}

void set_server_voice(World& world, bool enabled) {
  SettingsRecord settings = world.state.settings;
  settings.voice_enabled = enabled;
  world.state.put(std::move(settings));
}

Status update_net_members(World& world, const std::string& room, const std::string& net,
                          const std::vector<std::string>& add, const std::vector<std::string>& remove) {
  const auto found = find_room(world, room);
  WILCO_TRY(found);
  const RoomCounts counts(world, **found);
  WILCO_TRY(counts.check(0, std::max(add.size(), remove.size())));
  StoredRoom stored(world, **found);
  for (const std::string& player : remove) WILCO_TRY(room::set_membership(stored, player, net, false));
  for (const std::string& player : add) WILCO_TRY(room::set_membership(stored, player, net, true));
  return counts.check();
}

}  // namespace wilco::control
