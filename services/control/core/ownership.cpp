#include "services/control/core/ownership.h"

namespace wilco::control {

Share::Share(const World& world, const Room& room, const std::vector<SessionSpec>& listed) : world_(world) {
  for (const SessionSpec& spec : listed) {
    const SessionRecord* record = find_in(room.sessions, spec.session.player);
    const KeyRecord* key = record != nullptr ? find_in(world.state.keys, record->owner) : nullptr;
    if (key != nullptr && key->role == Role::kGame) taken_over_.insert(key->id);
  }
}

bool Share::includes(const std::string& owner) const {
  if (world_.caller.is_operator || owner == world_.caller.writer || taken_over_.contains(owner)) return true;
  const KeyRecord* key = find_in(world_.state.keys, owner);
  return key == nullptr || key->revoked;
}

void take_over(const Caller& caller, SessionRecord& record, room::SessionChange& change) {
  if (caller.is_operator && caller.caller_id.empty()) return;
  record.owner = caller.writer;
  record.caller_id = caller.caller_id;
  const SessionMask stated = room::differences(change.session, {});
  for (const Override& set : record.overrides) {
    if (set.key != caller.writer && !stated[set.field]) change.mask.reset(set.field);
  }
}

}  // namespace wilco::control
