#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

// The room's table as its relay gets it, with each private net's present members.
model::NetTable nets_of(const State& state, const Room& room);
bool is_in_private_net(const State& state, const Room& room, const std::string& player,
                       const std::string& net);

// Validates a table, and sorts its members for searching.
Status prepare_table(const World& world, model::NetTable& nets);

// Replaces namesakes, appends the rest, and removes. A new default takes over from the old.
Result<model::NetTable> edit_table(model::NetTable table, const model::NetTable& nets,
                                   const std::vector<std::string>& remove);

// room::TableChange says what becomes of the members that a private net has gained and lost.
Status set_default_nets(World& world, model::NetTable nets);
Status set_room_nets(World& world, const std::string& room, std::optional<model::NetTable> nets);

// Applies the configuration file's table if it has changed, so that a restart undoes no call.
Status configure_default_nets(World& world, model::NetTable nets);

void set_server_voice(World& world, bool enabled);

Status update_net_members(World& world, const std::string& room, const std::string& net,
                          const std::vector<std::string>& add, const std::vector<std::string>& remove);

}  // namespace wilco::control
