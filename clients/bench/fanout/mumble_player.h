#pragma once

#include <openssl/ssl.h>

#include <vector>

#include "clients/bench/fanout/ocb2.h"
#include "clients/bench/fanout/player_socket.h"
#include "clients/bench/fanout/side.h"

namespace wilco::bench {

// As much of a Mumble 1.3 client as voice needs.
class MumblePlayer {
 public:
  // Returns when it has logged in.
  MumblePlayer(Player number, SSL_CTX* tls, const loop::SocketAddress& server,
               const std::optional<loop::SocketAddress>& from);

  // Target 0 is the whole server; 1 to 30 are lists of sessions.
  void set_target(std::uint8_t id, const std::vector<std::uint32_t>& sessions);
  void send(Bytes payload, bool last);
  void serve(Ears& ears);
  // Throws away the server's news of other users.
  void discard_control_messages() const;

  std::uint32_t session() const { return session_; }
  bool has_udp() const { return has_udp_; }
  std::uint8_t target = 0;

 private:
  void log_in();
  void ping();
  void write_message(std::uint16_t type, const std::string& body);
  ByteVector read_exactly(std::size_t size);
  void send_datagram(const auto&... fields);

  Player number_;
  Descriptor tcp_;
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_;
  std::unique_ptr<PlayerSocket> udp_;
  std::optional<Ocb2> cipher_;
  std::uint32_t session_ = 0;
  std::uint16_t sequence_ = 0;
  bool has_udp_ = false;
  Time ping_at_{};
};

}  // namespace wilco::bench
