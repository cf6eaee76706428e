#include "services/relay/core/uplink.h"

#include "libs/wire/handshake.h"
#include "services/relay/core/fan_out.h"

namespace wilco::relay {
namespace {

constexpr Duration kReportQualityEvery = std::chrono::seconds(5);

// The records that are about the connection itself.
class Upkeep {
 public:
  Upkeep(Context& context, Connection& connection, const Path& path, Time now)
      : context_(context), connection_(connection), room_(connection.seat.room), path_(path), now_(now) {}

  void operator()(const wire::Ping& ping) {
    connection_.downlink_loss_percent = std::min<std::uint8_t>(ping.loss_percent, 100);
    connection_.bundle.pong = {ping.stamp, now_};
    context_.bundler.send_reply(connection_, now_);

    const routing::Member& member = connection_.seat.member;
    if (connection_.briefed_as_muted && !member.is_muted(now_)) room_.brief(connection_, now_);
    if (now_ < connection_.report_quality_at || ping.round_trip_ms == wire::Ping::kNotMeasured) return;
    connection_.report_quality_at = now_ + kReportQualityEvery;
    room_.report({.kind = model::SessionEvent::Kind::kLinkQuality,
                  .session = member.session.id,
                  .quality = {ping.round_trip_ms, connection_.cipher.loss_percent(),
                              connection_.downlink_loss_percent, connection_.path.over_tcp}});
  }

  void operator()(const wire::Response& response) {
    if (path_ == connection_.path || path_ != connection_.challenged_path ||
        response.challenge != connection_.challenge) {
      return;
    }
    connection_.path = path_;
    connection_.challenged_path = {};
    context_.counters.path_changes.add();
  }

  void operator()(const wire::Ack& ack) {
    connection_.sender.on_ack(ack);
    context_.send_chunks(connection_, now_);
  }

  void operator()(const wire::Chunk& chunk) {
    const auto message = connection_.receiver.on_chunk(chunk);
    context_.bundler.add(connection_, connection_.receiver.ack(), now_);
    context_.bundler.send_soon(connection_, now_);
    if (!message) return;
    if (message->type == wire::MessageType::kMoved) connection_.has_moved = true;
    if (message->type == wire::MessageType::kSubscriptions) on_subscriptions(message->body);
    if (message->type == wire::MessageType::kSuperseded) on_superseded(message->body);
  }

  void operator()(const wire::Close& /*close*/) { has_left = true; }

  bool has_left = false;

 private:
  void on_subscriptions(Bytes body) {
    auto subscriptions = wire::decode<wire::Subscriptions>(body);
    if (!subscriptions || subscriptions->nets_off.size() > model::kMaxNetsOnWire ||
        subscriptions->blocked_players.size() > model::kMaxBlockedPlayers) {
      return context_.counters.drop(Drop::kMalformed);
    }
    room_.subscribe(connection_, *std::move(subscriptions), now_);
  }

  void on_superseded(Bytes body) {
    auto news = wire::decode<wire::Superseded>(body);
    const model::ClusterSecret* secret = context_.directory.find_secret(connection_.secret_id);
    if (!news || secret == nullptr) return context_.counters.drop(Drop::kMalformed);
    const model::Placement placement{room_.name(), news->epoch, std::move(news->addresses)};
    if (!crypto::equal_in_constant_time(news->proof, wire::placement_proof(*secret, placement))) {
      return context_.counters.drop(Drop::kForged);
    }
    if (placement.epoch <= room_.epoch() || placement.addresses.empty()) return;
    context_.directory.place(placement);
    room_.hand_over(placement, now_);
  }

  Context& context_;
  Connection& connection_;
  HostedRoom& room_;
  const Path& path_;
  Time now_;
};

Drop drop_reason(wire::Cipher::Verdict verdict) {
  if (verdict == wire::Cipher::Verdict::kReplayed) return Drop::kReplayed;
  return verdict == wire::Cipher::Verdict::kForged ? Drop::kForged : Drop::kMalformed;
}

// Voice keeps going to the old path until the new one has shown that it can receive.
void challenge(Context& context, Connection& connection, const Path& path, std::size_t request_size) {
  if (path != connection.challenged_path) {
    connection.challenged_path = path;
    connection.challenge = context.random.next<std::uint64_t>();
  }
  const wire::Challenge record{connection.challenge};
  if (wire::kDownlinkHeader + 1 + wire::record_size(record) + crypto::kTagBytes > request_size) return;
  context.bundler.send_alone(connection, path, record);
}

}  // namespace

HostedRoom* handle_uplink(Context& context, const Path& path, Bytes datagram, Time now) {
  const auto drop = [&](Drop reason) {
    context.counters.drop(reason);
    return nullptr;
  };
  const auto id = wire::read_connection_id(datagram);
  if (!id) return drop(Drop::kMalformed);
  const auto found = context.connections.find(*id);
  if (found == context.connections.end()) return drop(Drop::kUnknownConnection);
  Connection& connection = *found->second;
  wire::Datagram scratch;
  const auto opened = connection.cipher.open_uplink(datagram, scratch);
  if (!opened.ok()) return drop(drop_reason(opened.verdict));
  if (!connection.packets.take(packet_rate(context.settings), now)) return drop(Drop::kRateLimited);

  context.counters.genuine_uplinks.add();
  Seat& seat = connection.seat;
  connection.heard_at = now;
  seat.room.witness(now);
  if (seat.connection.get() != &connection) seat.room.promote(seat, now);

  FanOut fan_out(context, connection, now);
  Upkeep upkeep(context, connection, path, now);
  for (Bytes records = opened.plaintext; !records.empty();) {
    const auto record = wire::take_record(records);
    if (!record || !wire::visit_record<wire::Voice, wire::Silence, wire::Over, wire::Who>(*record, fan_out) ||
        !wire::visit_record<wire::Ping, wire::Response, wire::Ack, wire::Chunk, wire::Close>(*record,
                                                                                             upkeep)) {
      drop(Drop::kMalformed);
    }
  }
  if (upkeep.has_left) {
    seat.room.disconnect(seat, now);
  } else if (path != connection.path && opened.verdict == wire::Cipher::Verdict::kNewest) {
    challenge(context, connection, path, datagram.size());
  }
  return &seat.room;
}

}  // namespace wilco::relay
