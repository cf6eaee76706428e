#include "libs/room/groups.h"

namespace wilco::room {

std::optional<FormationRecord> Groups::apply(FormationRecord record, bool erased) {
  std::string id = record.formation.id;
  if (const FormationRecord* old = find_in(formations, id)) {
    anchors.erase({old->formation.anchor, id});
    children.erase({old->formation.parent, id});
  }
  if (!erased && !record.formation.parent.empty()) children.emplace(record.formation.parent, id);
  if (!erased && !record.formation.anchor.empty()) anchors.emplace(record.formation.anchor, id);
  return replace_in(formations, std::move(id), std::move(record), erased);
}

std::optional<MembershipRecord> Groups::apply(MembershipRecord record, bool erased) {
  NamePair key{record.player, record.net};
  return replace_in(memberships, std::move(key), std::move(record), erased);
}

std::optional<DepartureRecord> Groups::apply(DepartureRecord record, bool erased) {
  std::string player = record.player;
  return replace_in(departures, std::move(player), std::move(record), erased);
}

void Groups::add_member(const model::Session& session) {
  if (!session.formation.empty()) members.emplace(session.formation, session.player);
}

}  // namespace wilco::room
