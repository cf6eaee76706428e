#include "clients/sdk/link/search.h"

#include <algorithm>

#include "libs/wire/codec.h"

namespace wilco::link {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTcpAfter = 1s;
constexpr Duration kTimeAfterProgress = 3s;
constexpr Duration kLongestSearch = 10s;
constexpr std::size_t kMaxLeads = 32;
constexpr std::size_t kMaxAttempts = 32;

}  // namespace

Duration jittered(Duration duration, crypto::Random& random) {
  return duration * (384 + random.next<std::uint8_t>()) / 512;
}

Search::Search(const Identity& identity, const Plan& plan, Network& network, crypto::Random& random, Time now)
    : identity_(identity),
      with_tcp_(plan.with_tcp),
      network_(network),
      random_(random),
      noise_(identity.token.psk, as_bytes(wire::kNoisePrologue), random),
      ends_at_(now + plan.length),
      ends_by_(now + kLongestSearch) {
  for (const model::Address& address : plan.addresses)
    add_lead(address, leads_.empty() ? now : now + plan.stagger);
}

void Search::add_lead(const model::Address& address, Time open_at) {
  const Route route{address, Carrier::kUdp};
  if (const auto known = std::ranges::find(leads_, route, &Lead::route); known != leads_.end()) {
    if (known->open_at != kNever) known->open_at = std::min(known->open_at, open_at);
  } else if (leads_.size() < kMaxLeads) {
    leads_.push_back({route, open_at});
    if (with_tcp_) leads_.push_back({{address, Carrier::kTcp}, open_at + kTcpAfter});
  }
}

void Search::follow(const std::vector<model::Address>& addresses, Time now) {
  const std::size_t known = leads_.size();
  for (const model::Address& address : addresses) add_lead(address, now);
  if (leads_.size() > known) extend(now);
}

void Search::extend(Time now) { ends_at_ = std::clamp(now + kTimeAfterProgress, ends_at_, ends_by_); }

void Search::on_path(SharedPath path, Time now) {
  if (attempts_.size() == kMaxAttempts || std::ranges::count(leads_, path->route(), &Lead::route) == 0)
    return;
  send_hello(attempts_.emplace_back(Attempt{std::move(path)}), now);
}

void Search::send_hello(Attempt& attempt, Time now) {
  const wire::Token& token = identity_.token;
  const ByteVector hello = wire::write_hello(
      token.psk, {.secret_id = token.secret_id, .session = token.session, .room = token.room},
      {token.issued, identity_.instance, identity_.resuming, attempt.cookie, noise_.opening()});
  attempt.mac = wire::read_hello(hello)->mac;
  attempt.resend_at = now + jittered(100ms + 50ms * std::min(attempt.hellos++, 6), random_);
  attempt.path->send(hello);
}

std::optional<Search::Reply> Search::read_answer(PathId path, Bytes datagram) {
  const auto attempt = std::ranges::find(attempts_, path, [](const Attempt& a) { return a.path->id(); });
  if (attempt == attempts_.end()) return std::nullopt;
  auto answer = wire::read_answer(identity_.token.psk, attempt->mac, datagram);
  if (!answer) return std::nullopt;
  // Whatever got through to this address will do.
  const auto tcp =
      std::ranges::find(leads_, Route{attempt->path->route().address, Carrier::kTcp}, &Lead::route);
  if (tcp != leads_.end()) tcp->open_at = kNever;
  return Reply{attempt->path, *std::move(answer)};
}

void Search::accept(const Reply& offer, Time now) {
  Attempt& attempt = *std::ranges::find(attempts_, offer.path, &Attempt::path);
  if (attempt.cookie == offer.answer.cookie) return;
  attempt.cookie = offer.answer.cookie;
  attempt.hellos = 2;
  send_hello(attempt, now);
  extend(now);
}

std::optional<Search::Handshake> Search::read_welcome(PathId path, Bytes datagram) const {
  const auto attempt = std::ranges::find(attempts_, path, [](const Attempt& a) { return a.path->id(); });
  if (attempt == attempts_.end() || attempt->cookie == wire::Cookie{}) return std::nullopt;
  const auto outcome = noise_.finish(datagram.subspan(1));
  auto welcome = outcome ? wire::decode<wire::Welcome>(outcome->bytes) : std::nullopt;
  if (!welcome) return std::nullopt;
  return Handshake{attempt->path, *std::move(welcome), outcome->keys};
}

void Search::poll(Time now) {
  for (Lead& lead : leads_) {
    if (now < lead.open_at) continue;
    lead.open_at = kNever;
    network_.open(lead.route);
  }
  for (Attempt& attempt : attempts_) {
    if (now >= attempt.resend_at) send_hello(attempt, now);
  }
}

Time Search::next_deadline() const {
  Time deadline = ends_at_;
  for (const Lead& lead : leads_) deadline = std::min(deadline, lead.open_at);
  for (const Attempt& attempt : attempts_) deadline = std::min(deadline, attempt.resend_at);
  return deadline;
}

}  // namespace wilco::link
