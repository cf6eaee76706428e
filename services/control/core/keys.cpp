#include "services/control/core/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/crypto/base64.h"
#include "libs/crypto/hash.h"
#include "libs/model/text.h"

namespace wilco::control {
namespace {

std::string hash_of_secret(std::string_view secret) {
  return crypto::to_base64url(crypto::sha256({as_bytes(secret)}));
}

Status validate_key(const KeyRecord& key) {
  WILCO_TRY(model::validate_id("the key's id", key.id));
  WILCO_TRY(model::validate_text("request_id", key.request_id, model::kMaxNameBytes));
  if (key.room_prefix.empty()) return {};
  if (key.role != Role::kGame && key.role != Role::kViewer) {
    return invalid_argument("only game and viewer keys can have a room prefix");
  }
  return model::validate_id("room_prefix", key.room_prefix);
}

}  // namespace

const KeyRecord* authenticate(const State& state, std::string_view secret) {
  const std::string* id = find_in(state.key_ids_by_hash, hash_of_secret(secret));
  const KeyRecord* key = id != nullptr ? &state.keys.at(*id) : nullptr;
  return key != nullptr && !key->revoked ? key : nullptr;
}

std::string key_secret_from(Bytes entropy) { return "wilco_key_" + crypto::to_base64url(entropy); }

Result<std::string> create_key(World& world, KeyRecord key) {
  WILCO_TRY(validate_key(key));
  const KeyRecord* old = find_in(world.state.keys, key.id);
  if (old != nullptr && (old->revoked || key.request_id.empty() || key.request_id != old->request_id)) {
    return Error{ErrorCode::kAlreadyExists, fmt::format("the key id {} is taken", model::quoted(key.id))};
  }
  std::string secret = key_secret_from(world.random.next<crypto::Key>());
  key.hash = hash_of_secret(secret);
  key.revoked = false;
  key.created = world.clock.wall;
  world.state.put(std::move(key));
  return secret;
}

Status revoke_key(World& world, const std::string& id) {
  const KeyRecord* found = find_in(world.state.keys, id);
  if (found == nullptr)
    return Error{ErrorCode::kNotFound, fmt::format("there is no key {}", model::quoted(id))};
  const bool other_admin = std::ranges::any_of(world.state.keys, [&](const auto& entry) {
    return entry.first != id && entry.second.role == Role::kAdmin && !entry.second.revoked;
  });
  if (found->role == Role::kAdmin && !other_admin) {
    return Error{ErrorCode::kFailedPrecondition, "this is the last admin key; create another first"};
  }
  KeyRecord key = *found;
  key.revoked = true;
  world.state.put(std::move(key));
  return {};
}

Status install_key(World& world, const std::string& id, Role role, std::string_view secret,
                   bool operators_own) {
  const std::string hash = hash_of_secret(secret);
  if (const std::string* holder = find_in(world.state.key_ids_by_hash, hash)) {
    if (*holder == id || world.state.keys.at(*holder).revoked) return {};
    return invalid_argument(fmt::format("the {} key is the same as key {}", id, model::quoted(*holder)));
  }
  const KeyRecord* found = find_in(world.state.keys, id);
  if (found != nullptr && !operators_own) return {};
  KeyRecord replaced = found != nullptr ? *found : KeyRecord{};
  world.state.put(KeyRecord{.id = id, .role = role, .hash = hash, .created = world.clock.wall});
  // A revoked secret is remembered, or a start with the old settings would bring it back.
  if (replaced.revoked) {
    replaced.id = fmt::format("{}-revoked-{}", id, replaced.hash.substr(0, 8));
    world.state.put(std::move(replaced));
  }
  return {};
}

std::uint32_t rotate_secret(World& world) {
  const std::uint32_t id = world.state.secrets.empty() ? 1 : world.state.secrets.rbegin()->first + 1;
  world.state.put(model::ClusterSecret{id, world.random.next<crypto::Key>()});
  world.secret_revisions[id] = world.clock.upcoming();
  return id;
}

std::uint32_t active_secret(const World& world) {
  const auto& secrets = world.state.secrets;
  for (auto at = secrets.rbegin(); at != secrets.rend(); ++at) {
    const model::Revision* made = find_in(world.secret_revisions, at->first);
    if (made == nullptr || world.fleet.all_attached_have(*made)) return at->first;
  }
  return secrets.begin()->first;
}

void retire_unused_secrets(World& world) {
  const std::uint32_t active = active_secret(world);
  for (auto at = world.state.secrets.begin(); at->first < active;) {
    const model::ClusterSecret secret = (at++)->second;
    if (!world.state.sessions_by_secret.contains(secret.id)) world.state.erase(secret);
  }
}

}  // namespace wilco::control
