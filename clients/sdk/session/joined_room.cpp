#include "clients/sdk/session/joined_room.h"

#include "clients/sdk/session/reasons.h"

namespace wilco::sdk {

JoinedRoom::JoinedRoom(RoomSerial serial, wire::Token token, const Shared& shared)
    : receiver_(shared.receiver),
      events_(shared.events),
      state_{serial, VoiceState::kConnecting},
      streams_(shared.receiver, serial),
      network_(shared.transport.make_network(link_)),
      link_(std::move(token), *this, *network_, shared.random) {}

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
  state_.briefing = std::make_shared<const wire::Briefing>(briefing);
  briefed_ = rebriefed_ = true;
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
