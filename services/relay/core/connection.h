#pragma once

#include <boost/intrusive/list.hpp>
#include <memory>
#include <memory_resource>
#include <optional>

#include "libs/wire/cipher.h"
#include "libs/wire/reliable.h"
#include "services/relay/core/outlet.h"
#include "services/relay/core/token_bucket.h"
#include "services/relay/routing/member.h"

namespace wilco::relay {

class HostedRoom;
struct Seat;

using Hook = boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

// A list that takes no memory, and that an item leaves when it is destroyed.
template <typename Item, Hook Item::* Link>
using HookedList = boost::intrusive::list<Item, boost::intrusive::member_hook<Item, Hook, Link>,
                                          boost::intrusive::constant_time_size<false>>;

// The datagram being filled for one listener.
struct Bundle {
  // In order of urgency.
  enum class Queue : std::uint8_t { kNone, kRiding, kHeld, kReady };
  struct Farewell {
    wire::End end;
    int copies_left = 0;
  };
  struct OwedPong {
    std::uint32_t stamp = 0;
    Time since;
  };

  explicit Bundle(std::pmr::memory_resource* memory) : farewells(memory) {}

  void prefetch_end() const {
    for (const std::size_t at : {std::size_t{size}, std::size_t{size} + 64})
      __builtin_prefetch(&plaintext[std::min(at, plaintext.size() - 1)], 1);
  }

  Queue queue = Queue::kNone;
  std::uint16_t size = 1;  // The first byte is the age of its frames.
  std::uint16_t frames = 0;
  Time queued_at{};
  Time first_frame_at{};
  Time last_frame_at{};
  std::optional<OwedPong> pong;
  std::pmr::vector<Farewell> farewells;
  std::array<std::uint8_t, wire::kMaxDownlinkPlaintext> plaintext;
};

// One client's keys, path and channel. What fan-out reads is in its first cache line.
struct alignas(64) Connection {
  // The largest Subscriptions that a client within the limits can send.
  static constexpr std::size_t kMaxMessageBytes = 96 * 1024;

  Connection(wire::ConnectionId id, const crypto::TransportKeys& keys, Seat& seat,
             std::pmr::memory_resource* memory)
      : bundle(memory), cipher(keys), id(id), seat(seat) {}

  Hook send_hook;
  std::uint16_t last_handle = 0;
  std::uint8_t downlink_loss_percent = 0;
  Bundle bundle;
  Path path;
  wire::Cipher cipher;

  wire::ConnectionId id;
  Seat& seat;
  std::uint32_t secret_id = 0;
  std::uint64_t instance = 0;
  crypto::NoiseOpening opening{};  // Of the hello that made it.
  Time heard_at{};
  Time contested_at = kNever;  // When another client first asked for its seat back.
  TokenBucket packets;
  std::uint8_t listener_loss_percent = 0;
  Time report_quality_at{};

  // A path that it has been heard from but has not proved.
  Path challenged_path;
  std::uint64_t challenge = 0;

  // The highest number that it has used, and whether that one has ended.
  std::optional<model::TransmissionId> newest_transmission;
  bool newest_is_over = false;

  Hook resend_hook;
  wire::ReliableSender sender;
  wire::ReliableReceiver receiver{kMaxMessageBytes};
  std::optional<std::size_t> briefing_hash;  // Empty until it has said what it wants to hear.
  bool briefed_as_muted = false;
  bool has_moved = false;
};

// A proven hello, until the first packet under its keys.
struct Candidate {
  crypto::Key psk{};
  std::uint32_t secret_id = 0;
  crypto::NoiseOpening opening{};
  std::uint64_t instance = 0;
  Path path;
  Hook queue_hook;
  Seat* seat = nullptr;
  // Both are empty while it waits its turn for the key exchange.
  std::unique_ptr<Connection> connection;
  ByteVector welcome;
};

// The relay's side of a session.
struct Seat {
  HostedRoom& room;
  routing::Member& member;
  std::unique_ptr<Connection> connection;
  std::unique_ptr<Candidate> candidate;
  TokenBucket frames;
  std::optional<std::uint64_t> displaced_instance;
};

// For a member that is listening.
inline Connection& connection_of(const routing::Member& member) {
  return *static_cast<Connection*>(member.owner);
}

}  // namespace wilco::relay
