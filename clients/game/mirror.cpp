#include "clients/game/mirror.h"

#include <utility>

#include "libs/room/private_nets.h"
#include "libs/room/whole_room.h"
#include "libs/rpc/room_messages.h"

// Control has accepted each request, so no conversion or rule here can fail.

namespace wilco::game {
namespace {

room::SessionChange whole_session(const v1::Session& session) {
  return {.session = rpc::from_proto(session), .private_nets = rpc::to_vector(session.private_nets())};
}

std::optional<model::NetTable> sorted_table(const auto& request) {
  std::optional<model::NetTable> nets = *rpc::table_in(request);
  if (nets) room::sort_members(*nets);
  return nets;
}

}  // namespace

void RoomMirror::admit(const v1::Session& session) {
  std::ignore = room::put_session(*this, whole_session(session));
}

void RoomMirror::follow(const v1::SetRoomStateRequest& request, const v1::SetRoomStateResponse& response) {
  room::RoomChange change{.nets = sorted_table(request),
                          .formations = *rpc::from_proto(request.formations())};
  for (const v1::Session& session : request.sessions()) change.sessions.push_back(whole_session(session));
  std::set<std::string_view> admitted;
  for (const v1::Admission& admission : response.admissions()) {
    if (!admission.token().empty()) admitted.insert(admission.player());
  }
  for (auto at = players_.begin(); at != players_.end();) {
    const std::string player = (at++)->first;
    if (!admitted.contains(player)) end_session(player);
  }
  std::ignore = room::take_members_from_formations(change);
  room::remove_unstated(change, groups_, [](const std::string& /*owner*/) { return true; });
  std::ignore = room::change_room(*this, std::move(change), [&](room::SessionChange stated) {
    return admitted.contains(stated.session.player) ? room::put_session(*this, std::move(stated)) : Status();
  });
}

void RoomMirror::follow(const v1::UpdateSessionRequest& request, const v1::Session& result) {
  const std::string& player = result.player();
  if (!players_.contains(player)) {
    admit(result);
    players_.at(player).session.has_position = result.status().has_position();
  }
  room::SessionChange change = whole_session(request.session());
  change.mask = *rpc::mask_from(request.update_mask(), request.session());
  if (!change.mask[room::kPrivateNets]) change.private_nets.clear();
  std::ignore = room::put_session(*this, std::move(change));
  players_.at(player).has_left_nets = result.status().has_left_nets();
}

void RoomMirror::follow(const v1::UpdateFormationsRequest& request) {
  std::ignore = room::update_formations(*this, *rpc::from_proto(request.formations()),
                                        rpc::to_vector(request.remove()));
}

void RoomMirror::follow(const v1::SetNetsRequest& request) { room::set_nets(*this, sorted_table(request)); }

bool RoomMirror::take(const v1::Admission& admission) {
  Entry& entry = players_.at(admission.player());
  entry.has_left_nets = admission.has_left_nets();
  return std::exchange(entry.token, admission.token()) != admission.token();
}

bool RoomMirror::has_position(const std::string& player) const {
  const model::Session* session = find_session(player);
  return session != nullptr && session->has_position;
}

v1::SetRoomStateRequest RoomMirror::restore_request() const {
  v1::SetRoomStateRequest request;
  request.set_room(name_);
  for (const auto& [player, entry] : players_) {
    v1::Session& session = *request.add_sessions();
    rpc::to_proto(entry.session, session);
    rpc::assign(*session.mutable_private_nets(), room::joined_nets_of(groups_, player));
  }
  for (const auto& [id, record] : groups_.formations) {
    if (!record.implicit) rpc::to_proto(record.formation, *request.add_formations());
  }
  if (has_own_nets_) rpc::to_proto(nets_, *request.mutable_nets()->mutable_nets());
  add_histories(*request.mutable_restore());
  return request;
}

void RoomMirror::add_histories(v1::Restore& restore) const {
  const auto add = [&](const room::DepartureRecord& departure) {
    v1::PlayerHistory& history = *restore.add_histories();
    history.set_player(departure.player);
    history.set_team(departure.team);
    rpc::assign(*history.mutable_anchors(), departure.anchors);
    rpc::assign(*history.mutable_new_nets(), departure.new_nets);
    rpc::assign(*history.mutable_private_nets(), has_own_nets_
                                                     ? room::private_nets_of(groups_, nets_, departure.player)
                                                     : room::joined_nets_of(groups_, departure.player));
  };
  for (const auto& [player, entry] : players_) {
    if (entry.has_left_nets) add({.player = player});
  }
  for (const auto& [player, departure] : groups_.departures) add(departure);
}

const model::Session* RoomMirror::find_session(const std::string& player) const {
  const Entry* entry = room::find_in(players_, player);
  return entry != nullptr ? &entry->session : nullptr;
}

void RoomMirror::put(model::Session session) {
  model::Session& kept = players_[session.player].session;
  groups_.remove_member(kept);
  kept = std::move(session);
  groups_.add_member(kept);
}

void RoomMirror::erase_session(std::string player) {
  groups_.remove_member(players_.extract(player).mapped().session);
}

void RoomMirror::put_nets(std::optional<model::NetTable> nets) {
  has_own_nets_ = nets.has_value();
  nets_ = std::move(nets).value_or(model::NetTable());
}

}  // namespace wilco::game
