#include "services/control/store/carry_over.h"

namespace wilco::control {

std::optional<KeyRecord> carried_key(const KeyRecord& later, const KeyRecord* restored, bool same_cluster) {
  if (restored != nullptr && restored->hash == later.hash)
    return later.revoked && !restored->revoked ? std::optional(later) : std::nullopt;
  // A new key is kept too: it may be the one that replaced a revoked key, or the only admin key.
  const bool is_newer = restored == nullptr || later.created > restored->created;
  return same_cluster && is_newer ? std::optional(later) : std::nullopt;
}

std::size_t carry_over(const State& later, State& restored) {
  const std::size_t before = restored.mark();
  for (const auto& [id, secret] : later.secrets) {
    if (!restored.secrets.contains(id)) restored.put(secret);
  }
  for (const auto& [id, key] : later.keys) {
    if (auto carried = carried_key(key, find_in(restored.keys, id), true)) restored.put(*std::move(carried));
  }
  for (const auto& [key, restriction] : later.restrictions) {
    const RestrictionRecord* old = find_in(restored.restrictions, key);
    if (old == nullptr || old->created < restriction.created) restored.put(restriction);
  }
  return restored.mark() - before;
}

}  // namespace wilco::control
