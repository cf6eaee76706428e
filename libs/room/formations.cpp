#include "libs/room/formations.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "libs/room/departures.h"

namespace wilco::room {
namespace {

// A parent is always of a higher level, so there can be no cycle.
Status check_parent(Model& room, model::Formation formation, const std::set<std::string>& removed) {
  if (formation.parent.empty()) return {};
  const FormationRecord* parent = find_in(room.groups().formations, formation.parent);
  if (parent == nullptr && removed.contains(formation.parent)) {
    formation.parent.clear();
    room.put(FormationRecord{room.name(), std::move(formation)});
    return {};
  }
  if (parent == nullptr) {
    if (room.is_partial()) return {};
    return Error{ErrorCode::kNotFound,
                 fmt::format("formation {}: there is no parent {}", model::quoted(formation.id),
                             model::quoted(formation.parent))};
  }
  if (parent->formation.level <= formation.level) {
    if (room.is_partial()) return {};
    return invalid_argument(fmt::format("formation {} ({}) needs a parent of a higher level than {} ({})",
                                        model::quoted(formation.id), model::to_string(formation.level),
                                        model::quoted(formation.parent),
                                        model::to_string(parent->formation.level)));
  }
  if (parent->implicit) room.put(FormationRecord{room.name(), parent->formation});
  return {};
}

// Checks the formations that have been changed or removed, and their children.
Status check_tree(Model& room, const std::set<std::string>& changed, const std::set<std::string>& removed) {
  std::set<std::string> affected = changed;
  for (const auto* ids : {&changed, &removed}) {
    for (const std::string& id : *ids) {
      std::ranges::copy(paired_with(room.groups().children, id), std::inserter(affected, affected.end()));
    }
  }
  for (const std::string& id : affected)
    WILCO_TRY(check_parent(room, room.groups().formations.at(id).formation, removed));
  return {};
}

Status assign_formation(Model& room, const std::string& player, const std::string& formation) {
  const model::Session* found = room.find_session(player);
  if (found == nullptr) return room.is_partial() ? Status() : no_session(room.name(), player);
  if (found->formation == formation) return {};
  model::Session session = *found;
  session.formation = formation;
  put_member(room, std::move(session));
  return {};
}

}  // namespace

Status reshape_formations(Model& room, const std::vector<FormationSpec>& formations,
                          const std::vector<std::string>& remove) {
  const std::set<std::string> removed(remove.begin(), remove.end());
  for (const std::string& id : removed) {
    const FormationRecord* record = find_in(room.groups().formations, id);
    if (record == nullptr) continue;
    note_anchor_lost(room, record->formation.anchor, id);
    room.erase(*record);
  }
  std::set<std::string> named;
  for (const auto& [formation, members] : formations) {
    WILCO_TRY(model::validate_id("formation id", formation.id));
    if (!formation.anchor.empty()) WILCO_TRY(model::validate_id("anchor", formation.anchor));
    if (!named.insert(formation.id).second || removed.contains(formation.id)) {
      return invalid_argument(fmt::format("formation {} is named twice", model::quoted(formation.id)));
    }
    const FormationRecord* old = find_in(room.groups().formations, formation.id);
    if (old != nullptr && old->formation.anchor != formation.anchor)
      note_anchor_lost(room, old->formation.anchor, formation.id);
    room.put(FormationRecord{room.name(), formation});
  }
  return check_tree(room, named, removed);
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

Status update_formations(Model& room, const std::vector<FormationSpec>& formations,
                         const std::vector<std::string>& remove) {
  auto assignments = formations_by_member(formations);
  WILCO_TRY(assignments);
  WILCO_TRY(reshape_formations(room, formations, remove));

  std::vector<std::string> emptied = remove;
  for (const FormationSpec& spec : formations) emptied.push_back(spec.formation.id);
  for (const std::string& id : std::set(emptied.begin(), emptied.end())) {
    for (const std::string& player : paired_with(room.groups().members, id)) assignments->try_emplace(player);
  }
  for (const auto& [player, formation] : *assignments) WILCO_TRY(assign_formation(room, player, formation));
  return {};
}

void put_member(Model& room, model::Session session) {
  if (!session.formation.empty() && !room.groups().formations.contains(session.formation))
    room.put(FormationRecord{room.name(), {.id = session.formation}, true});
  const model::Session* old = room.find_session(session.player);
  const std::string former = old != nullptr ? old->formation : "";
  room.put(std::move(session));
  drop_if_abandoned(room, former);
}

void drop_if_abandoned(Model& room, const std::string& formation) {
  const Groups& groups = room.groups();
  const FormationRecord* record = find_in(groups.formations, formation);
  if (record == nullptr || !record->implicit) return;
  const auto member = groups.members.lower_bound({formation, ""});
  if (member == groups.members.end() || member->first != formation) room.erase(*record);
}

Error no_session(const std::string& room, const std::string& player) {
  if (const Status valid = model::validate_id("player", player); !valid.ok()) return valid.error();
  return {ErrorCode::kNotFound,
          fmt::format("player {} has no session in room {}", model::quoted(player), model::quoted(room))};
}

}  // namespace wilco::room
