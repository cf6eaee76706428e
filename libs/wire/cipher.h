#pragma once

#include <optional>

#include "libs/crypto/noise.h"
#include "libs/crypto/replay_window.h"
#include "libs/wire/packet.h"

namespace wilco::wire {

// One end of a connection's sealed packets. It never allocates after construction.
class Cipher {
 public:
  enum class Verdict : std::uint8_t { kMalformed, kReplayed, kForged, kOvertaken, kNewest };
  struct Opened {
    Verdict verdict;
    Bytes plaintext;
    bool ok() const { return verdict >= Verdict::kOvertaken; }
  };

  explicit Cipher(const crypto::TransportKeys& keys) : sender_(keys.send), receiver_(keys.receive) {}

  // Both return the size of the datagram that they wrote.
  std::size_t seal_uplink(ConnectionId connection, Bytes plaintext, Datagram& out);
  std::size_t seal_downlink(Bytes plaintext, Datagram& out);

  void prefetch_key() const { sender_.prefetch_key(); }

  // The plaintext is put in `scratch`. Only a packet that authenticates changes anything.
  Opened open_uplink(Bytes datagram, Datagram& scratch) { return open(kUplinkHeader, datagram, scratch); }
  Opened open_downlink(Bytes datagram, Datagram& scratch) { return open(kDownlinkHeader, datagram, scratch); }

  // Of about the last 250 packets from the other end.
  std::uint8_t loss_percent() const;

 private:
  std::size_t seal(std::size_t header, Bytes plaintext, Datagram& out);
  Opened open(std::size_t header, Bytes datagram, Datagram& scratch);

  crypto::Aead sender_;
  crypto::Aead receiver_;
  std::uint64_t sent_ = 0;
  crypto::ReplayWindow window_;
};

std::optional<ConnectionId> read_connection_id(Bytes uplink);

}  // namespace wilco::wire
