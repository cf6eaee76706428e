#include "services/relay/core/handshaker.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;
using AnswerKind = wire::Answer::Kind;

// At about 0.1 ms each, a quarter of the worker at most, in runs too short to delay voice.
constexpr Rate kKeyExchanges = Rate::per_second(2500, 8);
// An answer costs several times what a forgery does, so one recorded hello must not buy many.
constexpr Rate kHellosOfSession = Rate::per_second(100, 50);
// A cookie lasts one to two of these.
constexpr Duration kCookiePeriod = 10s;
constexpr std::size_t kHandshakesInATurn = 64;
constexpr std::size_t kMostRedirectedRooms = 256;

wire::Answer refusal(model::CloseReason reason, model::Epoch epoch = {}, std::string message = {}) {
  return {.kind = AnswerKind::kRefused, .reason = reason, .message = std::move(message), .epoch = epoch};
}

HelloResult result_of(AnswerKind kind) {
  if (kind == AnswerKind::kRefused) return HelloResult::kRefused;
  if (kind == AnswerKind::kTryAgain) return HelloResult::kTryAgain;
  return kind == AnswerKind::kRedirect ? HelloResult::kRedirected : HelloResult::kCookie;
}

// A client that was displaced and never heard so must not take the seat back. But the one in the seat may be
// the player's earlier, dead process, so it keeps the seat only by showing that it is still there.
std::optional<wire::Answer> contest(Seat& seat, const wire::HelloBody& hello, Time now) {
  wire::Answer displaced = refusal(model::CloseReason::kDisplaced, seat.room.epoch());
  if (seat.displaced_instance == hello.instance) return displaced;
  ClientConnection* holder = seat.connection.get();
  if (!hello.resuming || holder == nullptr || holder->origin().instance == hello.instance ||
      !holder->is_live(now)) {
    return std::nullopt;
  }
  return holder->outlasts_rival(now) ? displaced : wire::Answer{.kind = AnswerKind::kTryAgain};
}

}  // namespace

Handshaker::Handshaker(Context& context, const Rooms& rooms)
    : context_(context),
      rooms_(rooms),
      cookie_key_(context.random.next<crypto::Key>()),
      waiting_(kHandshakesInATurn) {}

void Handshaker::on_hello(const Path& path, Bytes datagram, Time now) {
  Counters& counters = context_.counters;
  const auto hello = wire::read_hello(datagram);
  if (!hello) return counters.drop(Drop::kMalformed);
  const model::ClusterSecret* secret = context_.directory.find_secret(hello->prefix.secret_id);
  if (secret == nullptr) return counters.drop(Drop::kUnknownSecret);
  TokenBucket& allowance =
      allowances_[std::hash<model::SessionId>{}(hello->prefix.session) % allowances_.size()];
  if (now < allowance.available_at(kHellosOfSession)) return counters.drop(Drop::kRateLimited);
  const crypto::Key psk = wire::derive_psk(*secret, hello->prefix.room, hello->prefix.session);
  if (!crypto::equal_in_constant_time(wire::hello_mac(psk, datagram), hello->mac))
    return counters.drop(Drop::kForged);

  allowance.take(kHellosOfSession, now);
  counters.genuine_hellos.add();

  auto found = find_seat(*hello, *secret, now);
  if (Seat* const* seat = std::get_if<Seat*>(&found)) {
    const ClientConnection* connection = (*seat)->connection.get();
    if (connection != nullptr && connection->origin().opening == hello->body.opening)
      return counters.drop(Drop::kReplayed);
    const wire::Cookie fresh = cookie(path, hello->prefix.session, now);
    if (crypto::equal_in_constant_time(hello->body.cookie, fresh) ||
        crypto::equal_in_constant_time(hello->body.cookie,
                                       cookie(path, hello->prefix.session, now - kCookiePeriod))) {
      return admit(**seat, path, *hello, psk);
    }
    const bool is_connected = connection != nullptr && connection->origin().instance == hello->body.instance;
    wire::Answer offer = wire::answer_with(is_connected ? AnswerKind::kConnected : AnswerKind::kCookie,
                                           *secret, (*seat)->room.placement());
    offer.cookie = fresh;
    found = std::move(offer);
  }
  const auto& answer = std::get<wire::Answer>(found);
  count(result_of(answer.kind));
  if (answer.kind == AnswerKind::kRedirect && redirected_.size() < kMostRedirectedRooms)
    redirected_.emplace(hello->prefix.room);
  context_.bundler.send_unsealed(path, wire::write_answer(psk, hello->mac, answer, context_.random));
}

std::variant<Seat*, wire::Answer> Handshaker::find_seat(const wire::Hello& hello,
                                                        const model::ClusterSecret& secret, Time now) const {
  if (hello.prefix.version != wire::kProtocolVersion) return refusal(model::CloseReason::kWrongVersion);
  wire::Answer try_again{.kind = AnswerKind::kTryAgain};
  // Only a relay that has caught up with the token can know that what it names is gone.
  const bool has_caught_up = context_.directory.revision() >= hello.body.issued;

  const std::string name(hello.prefix.room);
  const auto hosted = rooms_.find(name);
  if (hosted == rooms_.end() || hosted->second->hand_over().is_leaving()) {
    const model::Placement* placement = context_.directory.find_room(name);
    if (placement == nullptr) return has_caught_up ? refusal(model::CloseReason::kRoomClosed) : try_again;
    if (placement->addresses.empty()) return try_again;
    return wire::answer_with(AnswerKind::kRedirect, secret, *placement);
  }

  HostedRoom& room = *hosted->second;
  if (Seat* seat = room.find_seat(hello.prefix.session)) {
    if (auto answer = contest(*seat, hello.body, now)) return *std::move(answer);
    return seat;
  }
  if (const auto* ended = room.seats().tombstones().find(hello.prefix.session)) {
    return refusal(ended->reason, room.epoch(), ended->message);
  }
  return has_caught_up ? refusal(model::CloseReason::kTokenVoid, room.epoch()) : try_again;
}

wire::Cookie Handshaker::cookie(const Path& path, const model::SessionId& session, Time now) const {
  std::array<std::uint8_t, 9> rest;
  wire::Writer{rest}(static_cast<std::int64_t>(now.time_since_epoch() / kCookiePeriod), path.carrier);
  return wire::Reader(crypto::hmac_sha256(cookie_key_, {path.bytes, session.bytes, rest}))
      .read<wire::Cookie>();
}

void Handshaker::admit(Seat& seat, const Path& path, const wire::Hello& hello, const crypto::Key& psk) {
  if (seat.handshake && seat.handshake->origin.opening == hello.body.opening) {
    if (seat.handshake->connection) context_.bundler.send_unsealed(path, seat.handshake->welcome);
    return;
  }
  seat.room.seats().drop_handshake(seat);
  const Origin origin{hello.prefix.secret_id, hello.body.instance, hello.body.resuming, hello.body.opening};
  seat.handshake = std::make_unique<PendingHandshake>(Hook<PendingHandshake>{}, seat, psk, origin, path);
  waiting_.push(seat.room.waiting_handshakes(), *seat.handshake);
}

void Handshaker::poll(Time now) {
  waiting_.serve([&](HookedList<PendingHandshake>& queue) {
    if (!exchanges_.take(kKeyExchanges, now)) return false;
    PendingHandshake& handshake = queue.front();
    queue.pop_front();
    exchange_keys(handshake, now);
    return true;
  });
}

Time Handshaker::next_deadline() const {
  return waiting_.empty() ? kNever : exchanges_.available_at(kKeyExchanges);
}

void Handshaker::exchange_keys(PendingHandshake& handshake, Time now) {
  Seat& seat = handshake.seat;
  wire::Welcome welcome{.epoch = seat.room.epoch(), .relay = context_.settings.name};
  do {
    welcome.connection = context_.random.next<wire::ConnectionId>();
  } while (context_.connections.contains(welcome.connection));

  const auto outcome =
      crypto::noise_respond(handshake.psk, as_bytes(wire::kNoisePrologue), handshake.origin.opening,
                            wire::encode(welcome), context_.random);
  if (!outcome) {
    context_.counters.drop(Drop::kForged);
    return seat.room.seats().drop_handshake(seat);
  }
  handshake.connection = std::make_unique<ClientConnection>(
      welcome.connection, handshake.origin, outcome->keys, handshake.path, seat, &context_.memory, now);
  context_.connections.emplace(welcome.connection, handshake.connection.get());

  handshake.welcome = wire::encode(wire::PacketType::kWelcome, wire::Rest{outcome->bytes});
  count(HelloResult::kWelcomed);
  context_.bundler.send_unsealed(handshake.path, handshake.welcome);
}

}  // namespace wilco::relay
