#include "clients/sdk/session/client_session.h"

#include "clients/sdk/session/checks.h"
#include "clients/sdk/session/reasons.h"

namespace wilco::sdk {

static_assert(static_cast<int>(SpeechOutcome::kCancelled) == static_cast<int>(capture::Outcome::kCancelled));

ClientSession::ClientSession(Exchange& exchange, NetworkFactory& networks, crypto::Random& random)
    : networks_(networks),
      random_(random),
      receiver_(exchange, events_, settings_),
      transmitter_(exchange, settings_, receiver_, std::bind_front(&ClientSession::on_speech_ended, this)),
      local_speakers_(receiver_, std::bind_front(&ClientSession::on_speech_ended, this)) {}

void ClientSession::join(wire::Token token, Time now) {
  leave(now);
  JoinedRoom::Memory memory{std::move(token)};
  if (last_room_ && last_room_->token.session == memory.token.session) {
    memory.defaults = last_room_->defaults;
    // A token that was issued anew has newer relays than any that were remembered.
    if (last_room_->token.issued == memory.token.issued) memory.token.relays = last_room_->token.relays;
  }
  room_ = std::make_unique<JoinedRoom>(state_.room.serial, std::move(memory),
                                       JoinedRoom::Shared{networks_, random_, receiver_, events_});
  subscribe(now);
  transmitter_.set_room(room_.get(), now);
}

void ClientSession::leave(Time now) {
  if (room_) {
    transmitter_.set_room(nullptr, now);
    last_room_ = room_->memory();
    room_->leave(now);
    earlier_rooms_.frames_sent += room_->stats().frames_sent;
    earlier_rooms_.frames_received += room_->stats().frames_received;
    room_.reset();
  }
  state_.room = {.serial = next(state_.room.serial)};
}

void ClientSession::change_settings(const std::function<void(Settings&)>& change, Time now) {
  change(settings_);
  subscribe(now);
  receiver_.restyle();
  transmitter_.reconfigure(now);
}

void ClientSession::set_blocked_players(std::vector<std::string> players, Time now) {
  subscriptions_.blocked_players = std::move(players);
  subscribe(now);
}

void ClientSession::set_nets_off(std::vector<model::NetKey> nets, Time now) {
  subscriptions_.nets_off = std::move(nets);
  subscribe(now);
}

void ClientSession::subscribe(Time now) {
  subscriptions_.voice = settings_.enabled && settings_.layers.voice;
  subscriptions_.keeps_net_choice = true;
  if (room_) room_->subscribe(subscriptions_, now);
}

void ClientSession::play_on_net(capture::QueuedSpeech speech, const std::string& net,
                                const LocalTalker& talker) {
  Loopback::LocalIdentity identity{talker.callsign, talker.callsign,
                                   net.empty() ? transmitter_.selected_net_id() : net};
  speech.net = model::net_key(identity.net_id);
  const NetList nets = room_ ? room_->nets() : NetList{};
  const wire::NetInfo* known = find_net(nets, identity.net_id);
  if (known == nullptr && !nets.empty()) on_unknown_nets_.insert(speech.id);
  if (known != nullptr && talker.offset) {
    const model::Vec3 offset = to_model(*talker.offset);
    identity.bearing = {
        offset, static_cast<float>(std::min(std::sqrt(offset.length_squared()) / known->range_m, 1.0))};
  }
  local_speakers_.add(std::move(speech), std::move(identity));
}

void ClientSession::cancel(SpeechId speech, Time now) {
  transmitter_.cancel(static_cast<std::uint64_t>(speech), now);
  local_speakers_.cancel(static_cast<std::uint64_t>(speech), now);
}

void ClientSession::on_speech_ended(std::uint64_t id, capture::Outcome outcome, model::Floor floor) {
  ++state_.speeches_ended;
  const bool by_floor = outcome != capture::Outcome::kSaid && outcome != capture::Outcome::kCancelled;
  events_.emplace_back(SpeechEnded{SpeechId{id}, static_cast<SpeechOutcome>(outcome),
                                   by_floor ? to_refusal(floor) : std::nullopt,
                                   on_unknown_nets_.erase(id) > 0});
}

Time ClientSession::poll(Time now) {
  if (room_) room_->poll(now);
  if (const auto changed = room_ ? room_->take_net_changes() : std::nullopt)
    transmitter_.on_nets_changed(*changed, now);
  // The link is asked last, since sending moves its deadline.
  return std::min({transmitter_.poll(now), local_speakers_.poll(now), receiver_.poll(now),
                   room_ ? room_->next_deadline() : kNever});
}

void ClientSession::publish(EventInbox& inbox) {
  state_.room = room_ ? room_->state() : RoomStatus{.serial = state_.room.serial};
  if (const auto barred = transmitter_.barred_net()) {
    state_.room.transmitting_on = *barred;
    state_.room.refusal = Refusal::kNotMember;
  }
  receiver_.list_on_air(state_.on_air);
  const link::LinkStats link = room_ ? room_->stats() : link::LinkStats{};
  state_.stats.frames_sent = earlier_rooms_.frames_sent + link.frames_sent;
  state_.stats.frames_received = earlier_rooms_.frames_received + link.frames_received;
  state_.stats.round_trip = std::chrono::duration_cast<std::chrono::microseconds>(link.round_trip);
  state_.stats.downlink_loss_percent = link.downlink_loss_percent;
  state_.stats.listener_loss_percent = link.listener_loss_percent;
  inbox.receive(state_, events_);
}

}  // namespace wilco::sdk
