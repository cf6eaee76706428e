#include "clients/sdk/api/connection.h"

#include "clients/sdk/api/net_choice.h"
#include "clients/sdk/api/reasons.h"

namespace wilco::sdk {

void Connection::join(wire::Token token, Time now) {
  drop_link(VoiceState::kConnecting, now);
  link::Observer& observer = *this;
  link_ = std::make_unique<transport::SocketLink>(loop_, std::move(token), observer, after_input_);
  link_->link().subscribe(subscriptions_, now);
}

void Connection::leave(Time now) { drop_link(VoiceState::kNotJoined, now); }

void Connection::drop_link(VoiceState next, Time now) {
  if (in_room()) link_->link().leave(now);
  if (link_) {
    earlier_.frames_sent += link_->link().stats().frames_sent;
    earlier_.frames_received += link_->link().stats().frames_received;
  }
  link_.reset();
  closed_ = briefed_ = false;
  streams_.clear();
  ended_.clear();
  briefing_ = {};
  rebriefed_ = true;
  board_.with([&](Board::State& state) {
    ++state.visit;
    state.connection = next;
    state.message.clear();
    state.briefing = std::make_shared<wire::Briefing>();
  });
}

void Connection::subscribe(const wire::Subscriptions& subscriptions, Time now) {
  if (subscriptions == subscriptions_) return;
  subscriptions_ = subscriptions;
  if (in_room()) link_->link().subscribe(subscriptions, now);
}

void Connection::name_net(const std::string& id) {
  if (net_ids_.size() > model::kMaxNetsOnWire) net_ids_.clear();
  net_ids_.try_emplace(model::net_key(id), id);
}

void Connection::settle() {
  link::LinkStats current;
  if (link_) {
    link_->reschedule();
    current = link_->link().stats();
  }
  board_.with([&](Board::State& state) {
    state.stats.frames_sent = earlier_.frames_sent + current.frames_sent;
    state.stats.frames_received = earlier_.frames_received + current.frames_received;
    state.stats.round_trip = std::chrono::duration_cast<std::chrono::microseconds>(current.round_trip);
    state.stats.downlink_loss_percent = current.downlink_loss_percent;
    state.stats.listener_loss_percent = current.listener_loss_percent;
  });
}

void Connection::begin(model::NetKey net, std::string_view text, Time now) {
  floor_ = model::Floor::kUnknown;
  if (!in_room()) return;
  const wire::NetInfo* known = find_net(briefing_.nets, net);
  net_id_ = known != nullptr ? known->id : net_ids_[net];
  transmission_ = link_->link().begin_transmission(net, text, now);
  show_transmission(true);
}

void Connection::frame(Bytes payload, bool last, Time now) {
  if (in_room()) link_->link().send_frame(payload, now, last);
  if (last) show_transmission(false);
}

void Connection::silence(Time now) {
  if (in_room()) link_->link().send_silence(now);
}

void Connection::end(Time now) {
  if (in_room()) link_->link().end_transmission(now);
  show_transmission(false);
}

int Connection::listener_loss_percent() const {
  return in_room() ? link_->link().stats().listener_loss_percent : 0;
}

std::optional<Time> Connection::boundary_hint(Time now) const {
  return in_room() ? link_->link().frame_boundary_hint(now) : std::nullopt;
}

void Connection::on_connected(std::string_view relay) {
  show(VoiceState::kOn);
  board_.raise(Connected{std::string(relay)});
}

void Connection::on_reconnecting() {
  show(VoiceState::kReconnecting);
  board_.raise(Reconnecting{});
}

void Connection::on_closed(model::CloseReason reason, std::string_view message) {
  closed_ = true;
  show(VoiceState::kDisconnected, message);
  board_.raise(Disconnected{to_public(reason), std::string(message)});
}

void Connection::on_briefing(const wire::Briefing& briefing) {
  briefing_ = briefing;
  briefed_ = rebriefed_ = true;
  auto copy = std::make_shared<const wire::Briefing>(briefing);
  board_.with([&](Board::State& state) { state.briefing.swap(copy); });
  board_.raise(NetsChanged{});
}

void Connection::on_floor(model::TransmissionId transmission, model::Floor floor) {
  if (transmission != transmission_) return;
  floor_ = floor;
  show_transmission(keyed_);
  if (const auto refusal = to_refusal(floor)) board_.raise(Refused{net_id_, *refusal});
  if (floor == model::Floor::kGranted) board_.raise(Granted{net_id_});
}

void Connection::on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time now) {
  streams_[stream] = receiver_.start(speaker, false, {}, now);
}

void Connection::on_frame(link::StreamId stream, const link::Frame& frame, Time now) {
  receiver_.frame(heard_as(stream), frame, now);
}

void Connection::on_quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now) {
  receiver_.quiet(heard_as(stream), first, last, now);
}

void Connection::on_bearing(link::StreamId stream, const link::Bearing& bearing) {
  receiver_.bearing(heard_as(stream), bearing, loop::now());
}

void Connection::on_stream_end(link::StreamId stream, std::int64_t end, Time now) {
  receiver_.end(heard_as(stream), end, now);
  ended_.push_back(stream);
  if (ended_.size() <= link::kMaxStreams) return;
  streams_.erase(ended_.front());
  ended_.pop_front();
}

TransmissionId Connection::heard_as(link::StreamId stream) const {
  const auto found = streams_.find(stream);
  return found != streams_.end() ? found->second : TransmissionId{};
}

void Connection::show(VoiceState connection, std::string_view message) {
  board_.with([&](Board::State& state) {
    state.connection = connection;
    state.message = message;
  });
}

void Connection::show_transmission(bool keyed) {
  keyed_ = keyed;
  board_.with([&](Board::State& state) {
    state.transmitting_on = keyed ? net_id_ : "";
    state.refusal = keyed ? to_refusal(floor_) : std::nullopt;
  });
}

}  // namespace wilco::sdk
