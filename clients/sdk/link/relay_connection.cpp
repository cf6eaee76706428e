#include "clients/sdk/link/relay_connection.h"

#include <algorithm>
#include <utility>

namespace wilco::link {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPingEvery = 1s;
// Voice shows that the relay is there, and each ping costs it a waking.
constexpr Duration kPingWhileHearingEvery = 4s;
constexpr Duration kRepingEvery = 100ms;
// A talker who is only silent is marked every 200 ms, so a longer gap in a stream is worth a question.
constexpr Duration kStreamGap = 300ms;
constexpr Duration kAnswerWithin = 300ms;
constexpr Duration kAskWhoEvery = 40ms;
constexpr Duration kKeepOtherPath = 2s;
constexpr Duration kDropWhenSilentFor = 10s;
constexpr std::size_t kMaxMessageFromRelay = 1 << 20;

std::uint32_t stamp_of(Time time) { return static_cast<std::uint32_t>(time.time_since_epoch() / 1us); }

}  // namespace

RelayConnection::RelayConnection(SourceId source, Search::Handshake handshake, Streams& streams,
                                 Handler& handler, Time now)
    : source_(source),
      welcome_(std::move(handshake.welcome)),
      cipher_(handshake.keys),
      streams_(streams),
      handler_(handler),
      path_(std::move(handshake.path)),
      receiver_(kMaxMessageFromRelay),
      heard_at_(now) {}

bool RelayConnection::uses(PathId path) const {
  return path == path_->id() || (other_path_ && path == other_path_->id());
}

void RelayConnection::on_datagram(PathId path, Bytes datagram, Time now) {
  wire::Datagram scratch;
  const auto opened = cipher_.open_downlink(datagram, scratch);
  if (!opened.ok() || opened.plaintext.empty()) return;
  heard_at_ = now;
  unanswered_since_ = kNever;
  refused_ = false;
  overlap_.on_heard(now);

  int frames = 0;
  for (Bytes records = opened.plaintext.subspan(1); !records.empty();) {
    const auto record = wire::take_record(records);
    if (!record) break;
    if (record->type == wire::RecordType::kFrame) ++frames;
    wire::visit_record<wire::Challenge>(*record, [&](const auto& challenge) {
      other_path_until_ = now + kKeepOtherPath;
      on_challenge(path, challenge);
    });
    on_record(*record, opened.verdict == wire::Cipher::Verdict::kNewest, now);
  }
  if (std::exchange(asked_who_, false)) ask_who_at_ = now + kAskWhoEvery;
  // Where the talkers fall into two bundles, follow the larger.
  if (frames > 0 && (frames >= beat_.frames || now - beat_.heard_at > model::kTick + 5ms)) {
    beat_ = {now - opened.plaintext[0] * wire::kAgeUnit - round_trip_, now, frames};
  }
  flush(now);
}

void RelayConnection::on_record(const wire::RawRecord& record, bool newest, Time now) {
  const auto unknown = overlap_.may_listen(now) ? streams_.on_record(source_, record, now) : std::nullopt;
  if (unknown && now >= ask_who_at_) {
    add(wire::Who{*unknown});
    asked_who_ = true;
  }
  if (record.type == wire::RecordType::kFrame) return;
  wire::visit_record<wire::Pong>(record, [&](const auto& pong) { on_pong(pong, now); });
  wire::visit_record<wire::Ack>(record, [&](const auto& ack) { sender_.on_ack(ack); });
  wire::visit_record<wire::Close>(record, [&](const auto& close) { handler_.on_close(close); });
  wire::visit_record<wire::FloorStatus>(record, [&](const auto& latest) {
    if (newest) handler_.on_standing(*this, latest);
  });
  wire::visit_record<wire::Chunk>(record, [&](const auto& chunk) {
    const auto message = receiver_.on_chunk(chunk);
    add(receiver_.ack());
    if (message) handler_.on_message(*this, message->type, message->body, now);
  });
}

void RelayConnection::on_challenge(PathId path, const wire::Challenge& challenge) {
  if (path != path_->id()) std::swap(path_, other_path_);
  add(wire::Response{challenge.challenge});
}

void RelayConnection::on_pong(const wire::Pong& pong, Time now) {
  const Duration sample =
      std::chrono::microseconds(static_cast<std::int32_t>(stamp_of(now) - pong.stamp - pong.held_us));
  listener_loss_percent_ = std::min<int>(pong.listener_loss_percent, 100);
  if (sample < 0s || sample > 10s) return;
  // Down at once and up slowly: queues come and go, and the beat needs the link's own delay.
  round_trip_ = round_trip_ == 0s || sample < round_trip_ ? sample : (round_trip_ * 7 + sample) / 8;
}

void RelayConnection::on_move(const wire::Move& move) {
  overlap_.on_move();
  superseded_by_ = std::max(superseded_by_, move.epoch);
}

void RelayConnection::supersede(const wire::Superseded& news) {
  superseded_by_ = news.epoch;
  if (sender_.is_idle()) overlap_.on_superseded_sent();
  sender_.send(news);
}

void RelayConnection::on_replaced(model::Epoch by, Time now) {
  if (first_replaced_by_ == model::Epoch{}) first_replaced_by_ = by;
  last_replaced_by_ = by;
  overlap_.on_replaced(now);
  sender_.send(wire::Moved{});
}

Time RelayConnection::drop_at() const {
  const bool is_orderly =
      !has_lost_control_ && first_replaced_by_ == std::max(last_replaced_by_, superseded_by_);
  return std::min(overlap_.ends_at(is_orderly), heard_at_ + kDropWhenSilentFor);
}

void RelayConnection::on_path_refused(PathId path, Time now) {
  if (path != path_->id()) return;
  refused_ = true;
  unanswered_since_ = std::min(unanswered_since_, now);
}

void RelayConnection::probe(SharedPath path, Time now) {
  if (path == path_) return;
  transmit(*path_);
  other_path_ = std::move(path);
  other_path_until_ = now + kKeepOtherPath;
  add_ping(now);
  transmit(*other_path_);
}

void RelayConnection::add_ping(Time now) {
  const auto round_trip_ms =
      static_cast<std::uint16_t>(std::chrono::ceil<std::chrono::milliseconds>(round_trip_).count());
  add(wire::Ping{stamp_of(now), round_trip_ms, cipher_.loss_percent()});
  pinged_at_ = now;
  unanswered_since_ = std::min(unanswered_since_, now);
}

Time RelayConnection::ping_due_at() const {
  if (pinged_at_ == Time{}) return pinged_at_;
  if (unanswered_since_ != kNever) {
    return pinged_at_ +
           std::min(kRepingEvery + round_trip_ + (pinged_at_ - unanswered_since_) / 8, kPingEvery);
  }
  const Time routine =
      std::min(std::max(pinged_at_, heard_at_) + kPingEvery, pinged_at_ + kPingWhileHearingEvery);
  return streams_.any_open() ? std::min(routine, heard_at_ + kStreamGap) : routine;
}

Time RelayConnection::doubtful_at() const {
  if (unanswered_since_ == kNever || refused_) return unanswered_since_;
  return unanswered_since_ + kAnswerWithin + 2 * round_trip_;
}

void RelayConnection::flush(Time now) {
  while (const auto chunk = sender_.next_chunk(now)) add(*chunk);
  // A ping that is nearly due is piggybacked, and saves a datagram.
  if (pending_size_ > 0 && now + kPingEvery / 4 >= pinged_at_ + kPingEvery) add_ping(now);
  transmit(*path_);
}

void RelayConnection::transmit(const OpenPath& path) {
  if (pending_size_ == 0) return;
  wire::Datagram datagram;
  const std::size_t size =
      cipher_.seal_uplink(welcome_.connection, Bytes(pending_).first(pending_size_), datagram);
  pending_size_ = 0;
  path.send(Bytes(datagram).first(size));
}

void RelayConnection::poll(Time now) {
  if (now >= other_path_until_) {
    other_path_.reset();
    other_path_until_ = kNever;
  }
  if (now >= ping_due_at()) add_ping(now);
  flush(now);
}

Time RelayConnection::next_deadline() const {
  return std::min({ping_due_at(), sender_.next_deadline(), other_path_until_});
}

}  // namespace wilco::link
