#include "services/relay/core/uplink.h"

#include "libs/wire/handshake.h"

namespace wilco::relay {
namespace {

// Acts on the records of one packet that are not speech.
class RecordHandler {
 public:
  RecordHandler(Context& context, ClientConnection& connection, const Path& path, Time now)
      : context_(context), connection_(connection), room_(connection.seat().room), path_(path), now_(now) {}

  // False if the record is malformed.
  bool handle(const wire::RawRecord& record) {
    return wire::visit_record<wire::Ping, wire::Who, wire::Response, wire::Ack, wire::Chunk, wire::Close>(
        record, *this);
  }
  bool has_left() const { return has_left_; }

  void operator()(const wire::Ping& ping) { room_.on_ping(connection_, ping, now_); }

  void operator()(const wire::Who& who) {
    OutgoingStream* stream = connection_.subscriber().find_stream(who.handle);
    if (stream != nullptr && take_token()) stream->introduce_to(connection_.subscriber(), now_);
  }

  void operator()(const wire::Response& response) {
    if (path_ == connection_.path() || !connection_.path_validator().accept(path_, response)) return;
    context_.bundler.change_path(connection_.downlink(), path_, now_);
    context_.counters.path_changes.add();
  }

  void operator()(const wire::Ack& ack) {
    connection_.sender().on_ack(ack);
    if (!connection_.sender().holds(wire::MessageType::kBriefing) &&
        connection_.seat().briefer->on_acknowledged(now_))
      room_.request_briefing(connection_);
    context_.retransmitter.send_due(connection_, now_);
  }

  // One packet can hold a hundred messages, so each is charged as a packet. A refused one is sent again.
  void operator()(const wire::Chunk& chunk) {
    if (chunk.last && !take_token()) return context_.counters.drop(Drop::kRateLimited);
    const auto message = connection_.receiver().on_chunk(chunk);
    context_.bundler.add(connection_.downlink(), connection_.receiver().ack(), now_);
    context_.bundler.queue_ready(connection_.downlink(), now_);
    if (!message) return;
    if (message->type == wire::MessageType::kMoved) room_.on_moved(connection_, now_);
    if (message->type == wire::MessageType::kSubscriptions) on_subscriptions(message->body);
    if (message->type == wire::MessageType::kSuperseded) on_superseded(message->body);
  }

  void operator()(const wire::Close& /*close*/) { has_left_ = true; }

 private:
  bool take_token() { return connection_.take_token(packet_rate(context_.settings), now_); }

  void on_subscriptions(Bytes body) {
    const auto subscriptions = wire::decode<wire::Subscriptions>(body);
    if (!subscriptions || subscriptions->nets_off.size() > model::kMaxNetsOnWire ||
        subscriptions->blocked_players.size() > model::kMaxBlockedPlayers) {
      return context_.counters.drop(Drop::kMalformed);
    }
    room_.on_subscriptions(connection_, *subscriptions, now_);
  }

  void on_superseded(Bytes body) {
    auto news = wire::decode<wire::Superseded>(body);
    const model::ClusterSecret* secret = context_.directory.find_secret(connection_.origin().secret_id);
    if (!news || secret == nullptr) return context_.counters.drop(Drop::kMalformed);
    const model::Placement placement{room_.name(), news->epoch, std::move(news->addresses)};
    if (!crypto::equal_in_constant_time(news->proof, wire::placement_proof(*secret, placement))) {
      return context_.counters.drop(Drop::kForged);
    }
    if (placement.epoch <= room_.epoch() || placement.addresses.empty()) return;
    context_.directory.place(placement);
    room_.follow(placement, HandOver::Source::kClient, now_);
  }

  Context& context_;
  ClientConnection& connection_;
  HostedRoom& room_;
  const Path& path_;
  Time now_;
  bool has_left_ = false;
};

Drop drop_reason(wire::Cipher::Verdict verdict) {
  if (verdict == wire::Cipher::Verdict::kReplayed) return Drop::kReplayed;
  return verdict == wire::Cipher::Verdict::kForged ? Drop::kForged : Drop::kMalformed;
}

// Voice keeps going to the old path until the new one has shown that it can receive.
void challenge(Context& context, ClientConnection& connection, const Path& path, std::size_t request_size) {
  const wire::Challenge record = connection.path_validator().challenge(path, context.random);
  if (wire::kDownlinkHeader + 1 + wire::record_size(record) + crypto::kTagBytes > request_size) return;
  context.bundler.send_alone(connection.downlink(), path, record);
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
  ClientConnection& connection = *found->second;
  wire::Datagram scratch;
  const auto opened = connection.open(datagram, scratch);
  if (!opened.ok()) return drop(drop_reason(opened.verdict));
  if (!connection.take_token(packet_rate(context.settings), now)) return drop(Drop::kRateLimited);

  context.counters.genuine_uplinks.add();
  HostedRoom& room = connection.seat().room;
  room.before_packet(connection, now);
  RecordHandler handler(context, connection, path, now);
  for (Bytes records = opened.plaintext; !records.empty();) {
    const auto record = wire::take_record(records);
    if (!record || !room.on_talk(connection, *record, now) || !handler.handle(*record))
      drop(Drop::kMalformed);
  }
  room.after_packet(connection, now);
  if (handler.has_left()) {
    room.seats().disconnect(connection.seat(), now);
  } else if (path != connection.path() && opened.verdict == wire::Cipher::Verdict::kNewest) {
    challenge(context, connection, path, datagram.size());
  }
  return &room;
}

}  // namespace wilco::relay
