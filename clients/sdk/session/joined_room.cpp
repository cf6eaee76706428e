#include "clients/sdk/session/joined_room.h"

#include "clients/sdk/session/reasons.h"

namespace wilco::sdk {

JoinedRoom::JoinedRoom(RoomSerial serial, Memory memory, const Shared& shared)
    : receiver_(shared.receiver),
      events_(shared.events),
      state_{.serial = serial, .connection = VoiceState::kConnecting, .defaults = std::move(memory.defaults)},
      streams_(shared.receiver, serial),
      network_(shared.networks.make_network(link_)),
      link_(std::move(memory.token), *this, *network_, shared.random) {}

void JoinedRoom::subscribe(const wire::Subscriptions& subscriptions, Time now) {
  if (is_open()) link_.subscribe(subscriptions, now);
}

void JoinedRoom::leave(Time now) {
  if (is_open()) link_.leave(now);
}

void JoinedRoom::name_net(const std::string& id) {
  if (net_ids_.size() > model::kMaxNetsOnWire) net_ids_.clear();
  net_ids_.try_emplace(model::net_key(id), id);
}

void JoinedRoom::poll(Time now) {
  if (now >= link_.next_deadline()) link_.poll(now);
  if (net_changes_ && is_open()) streams_.on_nets(nets(), now);
}

std::optional<model::NetKey> JoinedRoom::keyed_net() const {
  return keyed_ ? std::optional(model::net_key(net_id_)) : std::nullopt;
}

void JoinedRoom::take_defaults() {
  state_.defaults = {};
  state_.defaults.follow(nets());
}

void JoinedRoom::refuse(const std::string& net) {
  const bool told = net == net_id_ && floor_ == model::Floor::kNotMember;
  if (!told) events_.emplace_back(Refused{net, Refusal::kNotMember});
  transmission_.reset();  // The relay's word on it may still be on its way.
}

void JoinedRoom::begin(model::NetKey net, std::string_view text, Time now) {
  floor_ = model::Floor::kUnknown;
  if (!is_open()) return;
  const wire::NetInfo* known = find_net(nets(), net);
  net_id_ = known != nullptr ? known->id : net_ids_[net];
  transmission_ = link_.begin_transmission(net, text, now);
  show_transmission(true);
}

void JoinedRoom::frame(Bytes payload, bool last, Time now) {
  if (is_open()) link_.send_frame(payload, now, last);
  if (last) show_transmission(false);
}

void JoinedRoom::silence(Time now) {
  if (is_open()) link_.send_silence(now);
}

void JoinedRoom::end(Time now) {
  if (is_open()) link_.end_transmission(now);
  show_transmission(false);
}

void JoinedRoom::on_connected(std::string_view relay) {
  state_.connection = VoiceState::kOn;
  events_.emplace_back(Connected{std::string(relay)});
}

void JoinedRoom::on_reconnecting() {
  state_.connection = VoiceState::kReconnecting;
  events_.emplace_back(Reconnecting{});
}

void JoinedRoom::on_closed(model::CloseReason reason, std::string_view message) {
  state_.connection = VoiceState::kDisconnected;
  state_.message = message;
  events_.emplace_back(Disconnected{to_public(reason), std::string(message)});
}

void JoinedRoom::on_briefing(const wire::Briefing& briefing) {
  // A 0.2.0 relay names no team, and a move to or from one is no change of team.
  const bool team_changed = !team_.empty() && !briefing.team.empty() && briefing.team != team_;
  if (!briefing.team.empty()) team_ = briefing.team;
  if (!net_changes_) net_changes_.emplace();
  net_changes_->merge(changed_audiences(nets(), briefing.nets, team_changed));

  state_.briefing = std::make_shared<const wire::Briefing>(briefing);
  state_.defaults.follow(nets());
  briefed_ = true;
  receiver_.set_nets(state_.serial, state_.briefing);
  events_.emplace_back(NetsChanged{});
}

void JoinedRoom::on_floor(model::TransmissionId transmission, model::Floor floor) {
  if (transmission != transmission_) return;
  floor_ = floor;
  show_transmission(keyed_);
  if (const auto refusal = to_refusal(floor)) events_.emplace_back(Refused{net_id_, *refusal});
  if (floor == model::Floor::kGranted) events_.emplace_back(Granted{net_id_});
}

void JoinedRoom::show_transmission(bool keyed) {
  keyed_ = keyed;
  state_.transmitting_on = keyed ? net_id_ : "";
  state_.refusal = keyed ? to_refusal(floor_) : std::nullopt;
}

}  // namespace wilco::sdk
