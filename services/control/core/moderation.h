#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

// Mutes or bans, in place of any restriction with the same key. Returns how many sessions that touched.
Result<std::size_t> impose(World& world, RestrictionRecord restriction);

// With no room, lifts each all-rooms restriction whose prefix starts with the key's. Returns whether any was.
Result<bool> lift(World& world, const RestrictionKey& key);

Status kick(World& world, const std::string& room, const std::string& player, const std::string& reason);

// Of those in force on a player in a room, the one that lasts longest. Null if there is none.
const RestrictionRecord* restriction_on(const World& world, Sanction sanction, const std::string& room,
                                        const std::string& player);
Status refuse_if_banned(const World& world, const std::string& room, const std::string& player);

// Kicked, and not admitted since.
bool stands_kicked(const Room& room, const std::string& player);
void note_readmission(World& world, Room& room, const std::string& player);

void expire_restrictions(World& world);

}  // namespace wilco::control
