#pragma once

#include "libs/wire/reliable.h"
#include "services/relay/core/path_validator.h"
#include "services/relay/core/subscriber.h"
#include "services/relay/core/token_bucket.h"

namespace wilco::relay {

struct Seat;
struct AwaitingAck;
struct AwaitingBriefing;

// What a connection keeps of the hello that made it.
struct Origin {
  std::uint32_t secret_id = 0;
  std::uint64_t instance = 0;
  bool resuming = false;
  crypto::NoiseOpening opening{};
};

// One client's keys, its reliable channel, and when it was last heard.
class ClientConnection : public Hook<AwaitingAck>, public Hook<AwaitingBriefing> {
 public:
  ClientConnection(wire::ConnectionId id, const Origin& origin, const crypto::TransportKeys& keys,
                   const Path& path, Seat& seat, std::pmr::memory_resource* memory, Time now);

  wire::ConnectionId id() const { return id_; }
  const Origin& origin() const { return origin_; }
  Seat& seat() const { return seat_; }
  Subscriber& subscriber() { return subscriber_; }
  Downlink& downlink() { return subscriber_.downlink(); }
  const Path& path() { return downlink().path(); }
  PathValidator& path_validator() { return path_validator_; }
  wire::ReliableSender& sender() { return sender_; }
  wire::ReliableReceiver& receiver() { return receiver_; }

  wire::Cipher::Opened open(Bytes datagram, wire::Datagram& scratch) {
    return cipher_.open_uplink(datagram, scratch);
  }
  std::uint8_t uplink_loss_percent() const { return cipher_.loss_percent(); }
  // For each packet, and each record that costs as much as one. False if the client is over its rate.
  bool take_token(const Rate& rate, Time now) { return packets_.take(rate, now); }

  void on_heard(Time now) { heard_at_ = now; }
  Time heard_at() const { return heard_at_; }
  // Whether the client would have pinged by now, were it still there.
  bool is_live(Time now) const;
  // Another client asks for its seat back. True if this one has been heard since the first time.
  bool outlasts_rival(Time now);
  // True once in a while.
  bool take_quality_report(Time now);

  // It has said what it wants to hear, and so is owed briefings.
  bool has_subscribed() const { return has_subscribed_; }
  void on_subscribed() { has_subscribed_ = true; }
  // It has joined the room's new relay.
  bool has_moved() const { return has_moved_; }
  void set_moved(bool moved) { has_moved_ = moved; }

 private:
  // The largest Subscriptions that a client within the limits can send.
  static constexpr std::size_t kMaxMessageBytes = 96 * 1024;

  wire::ConnectionId id_;
  bool has_subscribed_ = false;
  bool has_moved_ = false;
  Seat& seat_;
  Time heard_at_;
  TokenBucket packets_;
  wire::Cipher cipher_;
  Subscriber subscriber_;
  Origin origin_;
  Time contested_at_ = kNever;
  Time report_quality_at_{};
  PathValidator path_validator_;
  wire::ReliableSender sender_;
  wire::ReliableReceiver receiver_{kMaxMessageBytes};
};

}  // namespace wilco::relay
