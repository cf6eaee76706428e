#pragma once

// Callers' keys, and the cluster secrets behind tokens.

#include "services/control/core/world.h"

namespace wilco::control {

// Null if the secret is unknown or revoked.
const KeyRecord* authenticate(const State& state, std::string_view secret);

std::string key_secret_from(Bytes entropy);

// Returns the secret. Of `key`, only id, role, room_prefix and request_id are read.
Result<std::string> create_key(World& world, KeyRecord key);
Status revoke_key(World& world, const std::string& id);

// One of the keys that control starts with. If the id exists, only an operator's own secret replaces it.
Status install_key(World& world, const std::string& id, Role role, std::string_view secret,
                   bool operators_own);

std::uint32_t rotate_secret(World& world);
// The newest that every relay has.
std::uint32_t active_secret(const World& world);
void retire_unused_secrets(World& world);

}  // namespace wilco::control
