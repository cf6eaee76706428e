#include "services/relay/routing/room_changes.h"

#include <unordered_set>

namespace wilco::routing {
namespace {

void update_nets(Roster& roster, const model::RoomUpdate& update, NetCatalogCache& catalogs,
                 RoomChanges& changes) {
  if (update.shared_nets) {
    roster.set_nets(catalogs.for_shared(update.shared_nets));
  } else if (update.nets) {
    roster.set_nets(catalogs.for_copy_of(*update.nets));
  }
  for (const model::Membership& membership : update.memberships) {
    roster.set_membership(membership);
    changes.players.push_back(membership.player);
  }
}

void update_formations(Formations& formations, const model::RoomUpdate& update, RoomChanges& changes) {
  const auto note_anchor = [&](const std::string& id) {
    if (const auto* node = formations.find(id)) changes.players.push_back(node->declared.anchor);
  };
  std::vector<std::string> removed = update.removed_formations;
  if (update.snapshot) {
    // Those that stay are not removed and put back, which would cost their talkers their slots.
    std::unordered_set<std::string_view> listed;
    for (const model::Formation& formation : update.formations) listed.insert(formation.id);
    removed = formations.declared_ids();
    std::erase_if(removed, [&](const std::string& id) { return listed.contains(id); });
  }
  for (const std::string& id : removed) {
    note_anchor(id);
    formations.remove(id);
  }
  for (const model::Formation& formation : update.formations) {
    note_anchor(formation.id);
    formations.put(formation);
    note_anchor(formation.id);
  }
}

void put_sessions(Roster& roster, const model::RoomUpdate& update, RoomChanges& changes, Time now) {
  for (const model::Session& session : update.sessions) {
    const bool is_new = roster.find(session.id) == nullptr;
    const Member& member = roster.put(session, now);
    if (is_new) {
      changes.added.push_back(&member);
    } else {
      changes.may_narrow = true;
      changes.players.push_back(session.player);
    }
  }
}

}  // namespace

RoomChanges apply_update(Router& router, const model::RoomUpdate& update, NetCatalogCache& catalogs,
                         Time now) {
  RoomChanges changes;
  changes.concerns_everyone = update.nets || update.shared_nets || update.voice_enabled || update.snapshot;
  changes.may_narrow = changes.concerns_everyone || !update.ended.empty() || !update.formations.empty() ||
                       !update.removed_formations.empty() || !update.memberships.empty();
  if (changes.may_narrow || !update.sessions.empty()) {
    if (update.voice_enabled) router.set_voice_enabled(*update.voice_enabled);
    update_nets(router.roster(), update, catalogs, changes);
    update_formations(router.roster().formations(), update, changes);
    put_sessions(router.roster(), update, changes, now);
    router.settle(now);
  }
  for (const model::PositionUpdate& position : update.positions) {
    if (const Member* member = router.roster().find(position.session))
      router.move(member->index, position.coordinates);
  }
  return changes;
}

}  // namespace wilco::routing
