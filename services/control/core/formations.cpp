#include "services/control/core/formations.h"

#include <fmt/core.h>

#include "libs/model/text.h"
#include "services/control/core/rooms.h"

namespace wilco::control {
namespace {

constexpr std::size_t kFormationsPerSession = 2;

Status check_formation_count(const World& world, std::size_t count) {
  const std::size_t most = kFormationsPerSession * world.options.limits.sessions_per_room;
  if (count > most) return limit_reached("a room's formations", most, "--max-sessions-per-room");
  return {};
}

// A parent is always of a higher level, so there can be no cycle.
Status check_parent(World& world, Room& room, const FormationRecord& record,
                    const std::set<std::string>& removed) {
  const model::Formation& formation = record.formation;
  if (formation.parent.empty()) return {};
  const FormationRecord* parent = find_in(room.formations, formation.parent);
  if (parent == nullptr && removed.contains(formation.parent)) {
    world.state.put(FormationRecord{record.room, {formation.id, formation.level, "", formation.anchor}});
  } else if (parent == nullptr) {
    return Error{ErrorCode::kNotFound,
                 fmt::format("formation {}: there is no parent {}", model::quoted(formation.id),
                             model::quoted(formation.parent))};
  } else if (parent->formation.level <= formation.level) {
    return invalid_argument(fmt::format("formation {} ({}) needs a parent of a higher level than {} ({})",
                                        model::quoted(formation.id), model::to_string(formation.level),
                                        model::quoted(formation.parent),
                                        model::to_string(parent->formation.level)));
  } else if (parent->implicit) {
    world.state.put(FormationRecord{record.room, parent->formation});
  }
  return {};
}

// Checks the formations that have been changed or removed, and their children.
Status check_tree(World& world, Room& room, const std::set<std::string>& changed,
                  const std::set<std::string>& removed) {
  std::set<std::string> affected = changed;
  for (const auto* ids : {&changed, &removed}) {
    for (const std::string& id : *ids)
      std::ranges::copy(paired_with(room.children, id), std::inserter(affected, affected.end()));
  }
  for (const std::string& id : affected)
    WILCO_TRY(check_parent(world, room, room.formations.at(id), removed));
  return {};
}

void assign_formation(World& world, Room& room, SessionRecord record, const std::string& formation) {
  const std::string former = std::exchange(record.session.formation, formation);
  if (former == formation) return;
  world.state.put(std::move(record));
  drop_if_abandoned(world, room, former);
}

}  // namespace

Status reshape_formations(World& world, Room& room, const std::vector<FormationSpec>& formations,
                          const std::vector<std::string>& remove) {
  WILCO_TRY(check_formation_count(world, formations.size()));
  const std::set<std::string> removed(remove.begin(), remove.end());
  for (const std::string& id : removed) {
    if (const FormationRecord* record = find_in(room.formations, id)) world.state.erase(*record);
  }
  std::set<std::string> named;
  for (const auto& [formation, members] : formations) {
    WILCO_TRY(model::validate_id("formation id", formation.id));
    if (!formation.anchor.empty()) WILCO_TRY(model::validate_id("anchor", formation.anchor));
    if (!named.insert(formation.id).second || removed.contains(formation.id)) {
      return invalid_argument(fmt::format("formation {} is named twice", model::quoted(formation.id)));
    }
    const FormationRecord* old = find_in(room.formations, formation.id);
    if (old == nullptr || old->implicit || old->formation != formation) {
      world.state.put(FormationRecord{room.record.name, formation});
    }
  }
  WILCO_TRY(check_formation_count(world, room.formations.size()));
  return check_tree(world, room, named, removed);
}

Result<ByName<std::string>> formations_by_member(const std::vector<FormationSpec>& formations) {
  ByName<std::string> by_member;
  for (const auto& [formation, members] : formations) {
    for (const std::string& player : members) {
      if (player == formation.anchor) continue;
      const std::string& first = by_member.try_emplace(player, formation.id).first->second;
      if (first == formation.id) continue;
      return invalid_argument(fmt::format("player {} cannot be a member of both {} and {}",
                                          model::quoted(player), model::quoted(first),
                                          model::quoted(formation.id)));
    }
  }
  return by_member;
}

Status update_formations(World& world, const std::string& room, const std::vector<FormationSpec>& formations,
                         const std::vector<std::string>& remove) {
  const auto found = find_room(world, room);
  WILCO_TRY(found);
  auto assignments = formations_by_member(formations);
  WILCO_TRY(assignments);
  WILCO_TRY(reshape_formations(world, **found, formations, remove));

  std::vector<std::string> emptied = remove;
  for (const FormationSpec& spec : formations) emptied.push_back(spec.formation.id);
  for (const std::string& id : emptied) {
    for (const std::string& player : paired_with((*found)->members, id)) assignments->try_emplace(player);
  }
  for (const auto& [player, formation] : *assignments) {
    const auto session = find_session(world, room, player);
    WILCO_TRY(session);
    assign_formation(world, **found, **session, formation);
  }
  return {};
}

Status ensure_formation(World& world, Room& room, const std::string& id) {
  if (id.empty() || room.formations.contains(id)) return {};
  WILCO_TRY(check_formation_count(world, room.formations.size() + 1));
  world.state.put(FormationRecord{room.record.name, {.id = id}, true});
  return {};
}

void drop_if_abandoned(World& world, Room& room, const std::string& id) {
  const FormationRecord* record = find_in(room.formations, id);
  if (record == nullptr || !record->implicit) return;
  const auto member = room.members.lower_bound({id, ""});
  if (member == room.members.end() || member->first != id) world.state.erase(*record);
}

void give_up_anchors(World& world, Room& room, const std::string& player, const std::string& except) {
  for (const std::string& id : paired_with(room.anchors, player)) {
    if (id == except) continue;
    FormationRecord record = room.formations.at(id);
    record.formation.anchor.clear();
    world.state.put(std::move(record));
  }
}

}  // namespace wilco::control
