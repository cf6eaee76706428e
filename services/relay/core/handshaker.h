#pragma once

#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>

#include "libs/wire/handshake.h"
#include "services/relay/core/hosted_room.h"

namespace wilco::relay {

using Rooms = std::unordered_map<std::string, std::unique_ptr<HostedRoom>>;

// Answers hellos. One without a good cookie gets an answer, and leaves nothing behind. One with a good cookie
// becomes its seat's PendingHandshake, which waits for its room's turn at the key exchange, is then welcomed,
// and becomes the connection with its first packet. Invariant: an address that has not proved itself costs no
// memory and no key exchange, so forged senders cannot use up either.
class Handshaker {
 public:
  Handshaker(Context& context, const Rooms& rooms);

  void on_hello(const Path& path, Bytes datagram, Time now);
  // Does the key exchanges that the budget allows.
  void poll(Time now);
  Time next_deadline() const;
  // Some of the rooms for which it has sent a client elsewhere since the last call.
  std::set<std::string> take_redirected() { return std::exchange(redirected_, {}); }

 private:
  // The seat that the hello is for, or what to tell its sender.
  std::variant<Seat*, wire::Answer> find_seat(const wire::Hello& hello, const model::ClusterSecret& secret,
                                              Time now) const;
  wire::Cookie cookie(const Path& path, const model::SessionId& session, Time now) const;
  void admit(Seat& seat, const Path& path, const wire::Hello& hello, const crypto::Key& psk);
  void exchange_keys(PendingHandshake& handshake, Time now);
  void count(HelloResult result) { context_.counters.hellos[static_cast<std::size_t>(result)].add(); }

  Context& context_;
  const Rooms& rooms_;
  crypto::Key cookie_key_;
  FairQueue<PendingHandshake> waiting_;  // At most one a seat.
  std::set<std::string> redirected_;
  TokenBucket exchanges_;
  std::array<TokenBucket, 4096> allowances_;  // Shared by the sessions that hash alike.
};

}  // namespace wilco::relay
