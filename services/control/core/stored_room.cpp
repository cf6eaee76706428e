#include "services/control/core/stored_room.h"

namespace wilco::control {
namespace {

bool is_stored_alike(const SessionRecord& a, const SessionRecord& b) {
  return a.session == b.session && a.coordinates() == b.coordinates() && a.owner == b.owner &&
         a.caller_id == b.caller_id && a.overrides == b.overrides;
}

}  // namespace

const model::Session* StoredRoom::find_session(const std::string& player) const {
  const SessionRecord* record = find_in(room_.sessions, player);
  return record != nullptr ? &record->session : nullptr;
}

void StoredRoom::put(model::Session session) {
  SessionRecord* old = find_in(room_.sessions, session.player);
  const bool has_draft = draft_ && draft_->session.player == session.player;
  SessionRecord record = has_draft ? *std::exchange(draft_, std::nullopt) : room_.sessions.at(session.player);
  session.id = record.session.id;
  record.session = std::move(session);
  if (old != nullptr && is_stored_alike(*old, record)) {
    old->presence = record.presence;
  } else {
    world_.state.put(std::move(record));
  }
}

void StoredRoom::erase_session(std::string player) {
  world_.state.erase(SessionRecord{.room = name(), .session = {.player = std::move(player)}});
}

void StoredRoom::put_nets(std::optional<model::NetTable> nets) {
  if (room_.record.nets == nets) return;
  RoomRecord record = room_.record;
  record.nets = std::move(nets);
  world_.state.put(std::move(record));
}

// An operator who edits a game's formation does not take it from the game.
void StoredRoom::apply(FormationRecord record, bool erased) {
  const FormationRecord* old = find_in(room_.formations, record.formation.id);
  const bool keeps_owner = old != nullptr && !old->implicit && world_.caller.is_operator;
  record.owner = keeps_owner ? old->owner : world_.caller.writer;
  if (erased || old == nullptr || *old != record) store(std::move(record), erased);
}

void StoredRoom::apply(MembershipRecord record, bool erased) {
  record.owner = world_.caller.writer;
  store(std::move(record), erased);
}

void StoredRoom::apply(DepartureRecord record, bool erased) { store(std::move(record), erased); }

void StoredRoom::store(Record record, bool erased) {
  if (erased) return world_.state.erase(record);
  world_.state.put(std::move(record));
}

}  // namespace wilco::control
