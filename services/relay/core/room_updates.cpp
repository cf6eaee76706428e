// How control's updates change a hosted room.

#include <unordered_set>

#include "services/relay/core/hosted_room.h"

namespace wilco::relay {

bool HostedRoom::apply(const model::RoomUpdate& update, Time now) {
  if (update.epoch < epoch_) return false;
  if (update.epoch > epoch_ || (update.snapshot && frozen_)) {
    epoch_ = update.epoch;
    phase_ = Phase::kServing;
    frozen_ = false;
    arrived_at_ = now;
  }
  const bool changes_all = update.nets || update.voice_enabled || update.snapshot;
  bool narrows = changes_all || !update.ended.empty() || !update.formations.empty() ||
                 !update.removed_formations.empty() || !update.memberships.empty();

  if (narrows || !update.sessions.empty()) {
    std::vector<std::string> affected_players;
    end_sessions(update, now);
    if (update.voice_enabled) routing_.set_voice_enabled(*update.voice_enabled);
    if (update.nets) routing_.roster().set_nets(*update.nets);
    for (const model::Membership& membership : update.memberships) {
      routing_.roster().set_membership(membership);
      affected_players.push_back(membership.player);
    }
    update_formations(update, affected_players);
    narrows = put_sessions(update, affected_players, now) || narrows;
    routing_.settle(now);

    if (changes_all) for_each_connection([&](Connection& connection) { brief(connection, now); });
    for (const std::string& player : affected_players) {
      const routing::Member* member = routing_.roster().find_player(player);
      if (member != nullptr && member->owner != nullptr) brief(connection_of(*member), now);
    }
  }
  for (const model::PositionUpdate& position : update.positions) {
    if (routing::Member* member = routing_.roster().find(position.session))
      routing_.move(*member, position.coordinates);
  }
  if (update.snapshot) report_presence();
  return narrows;
}

void HostedRoom::update_formations(const model::RoomUpdate& update,
                                   std::vector<std::string>& affected_players) {
  routing::Formations& formations = routing_.roster().formations();
  const auto note_anchor = [&](const std::string& id) {
    if (const auto* node = formations.find(id)) affected_players.push_back(node->declared.anchor);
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

void HostedRoom::end_sessions(const model::RoomUpdate& update, Time now) {
  remove_seats(update.ended, now);
  if (update.snapshot) {
    ended_.clear();
    std::unordered_set<model::SessionId> listed;
    for (const model::Session& session : update.sessions) listed.insert(session.id);
    std::vector<model::EndedSession> unlisted;
    for (const auto& [id, seat] : seats_) {
      if (!listed.contains(id)) unlisted.push_back({id, model::CloseReason::kTokenVoid});
    }
    remove_seats(unlisted, now);
  }
  ended_.insert(ended_.end(), update.ended.begin(), update.ended.end());
  if (ended_.size() > 2 * model::kEndedSessionsKept)
    ended_.erase(ended_.begin(), ended_.end() - model::kEndedSessionsKept);
}

void HostedRoom::remove_seats(const std::vector<model::EndedSession>& endings, Time now) {
  std::vector<routing::Member*> members;
  for (const model::EndedSession& ending : endings) {
    Seat* seat = find_seat(ending.id);
    if (seat == nullptr) continue;
    if (seat->connection) send_close(*seat->connection, ending.reason, ending.message);
    drop_candidate(*seat);
    disconnect(*seat, now);
    members.push_back(&seat->member);
    seats_.erase(ending.id);
    context_.counters.sessions.add(-1);
  }
  routing_.remove(members, now);
}

// True if any was here already.
bool HostedRoom::put_sessions(const model::RoomUpdate& update, std::vector<std::string>& affected_players,
                              Time now) {
  bool changed_one = false;
  for (const model::Session& session : update.sessions) {
    routing::Member& member = routing_.roster().put(session, now);
    if (seats_.try_emplace(session.id, Seat{*this, member}).second) {
      context_.counters.sessions.add();
    } else {
      changed_one = true;
      affected_players.push_back(session.player);
    }
  }
  return changed_one;
}

}  // namespace wilco::relay
