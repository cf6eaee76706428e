#pragma once

// A private net's members are those that its table lists, as overridden by MembershipRecords.

#include "libs/room/model.h"

namespace wilco::room {

// Sorts each net's members and drops repeats, as a Model needs.
void sort_members(model::NetTable& nets);

// Null if the table has no private net of that id.
const model::Net* find_private_net(const model::NetTable& nets, const std::string& id);
bool is_member(const Groups& groups, const model::Net& net, const std::string& player);
std::vector<std::string> private_nets_of(const Groups& groups, const model::NetTable& nets,
                                         const std::string& player);
// Those that the player is on by a call, and not by the table.
std::vector<std::string> joined_nets_of(const Groups& groups, const std::string& player);
// Whether the player is off any net whose table lists them.
bool has_left_nets(const Groups& groups, const std::string& player);
// The table, with each private net's present members.
model::NetTable with_present_members(const Groups& groups, model::NetTable nets);

Status set_membership(Model& room, const std::string& player, const std::string& net, bool member);

enum class Nets : std::uint8_t { kJoined, kJoinedAndListed };
void leave_private_nets(Model& room, const std::string& player, Nets which,
                        const std::vector<std::string>& except = {});

// What a new table means for private nets. One serves every room that shares the table.
class TableChange {
 public:
  TableChange(const model::NetTable& before, const model::NetTable& after);

  // Call it once the room has the new table. A player who was taken off a net stays off it for as long as
  // the table goes on listing them. Players who were added go when the table lists other members.
  void apply_to(Model& room) const;
  // The nets that list the player now, and did not before.
  std::vector<std::string> new_nets_of(const std::string& player) const {
    return paired_with(newly_listed_, player);
  }

 private:
  std::set<std::string> same_members_;  // Nets.
  std::set<NamePair> still_listed_;     // Player, net.
  std::set<NamePair> newly_listed_;
};

// Gives the room a table of its own, with sorted members, or the server's.
TableChange set_nets(Model& room, std::optional<model::NetTable> nets);

}  // namespace wilco::room
