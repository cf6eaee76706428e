#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

// How long a kick is kept, and a mute with no end once its room has expired.
inline constexpr std::chrono::days kLapseAfter{30};

// Mutes or bans, in place of any restriction with the same key. Only an operator shortens what another key
// has imposed. Returns how many sessions that touched.
Result<std::size_t> impose(World& world, RestrictionRecord restriction);

// With no room, lifts each all-rooms restriction whose prefix starts with the key's. Returns whether any was.
Result<bool> lift(World& world, const RestrictionKey& key);

Status kick(World& world, const std::string& room, const std::string& player, const std::string& reason);

// Of those in force on a player in a room, the one that lasts longest. Null if there is none.
const RestrictionRecord* restriction_on(const World& world, Sanction sanction, const std::string& room,
                                        const std::string& player);
Status refuse_if_banned(const World& world, const std::string& room, const std::string& player);

void forget_kick(World& world, const std::string& room, const std::string& player);

// A room's restrictions outlive it. This passes for a room that exists or has left some behind.
Status check_moderated_room(World& world, const std::string& room);
void erase_restrictions(World& world, const std::string& room);
// Most games never use a room's name twice, so mutes with no end would pile up. They lapse some time after
// their room has expired, unless it comes back.
void set_mutes_lapsing(World& world, const std::string& room, bool lapsing);

// For stored state, which may hold sessions from a backup beside later bans and kicks.
void enforce_restrictions(World& world);
void expire_restrictions(World& world);

}  // namespace wilco::control
