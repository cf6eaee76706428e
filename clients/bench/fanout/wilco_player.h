#pragma once

#include <vector>

#include "clients/bench/common/site.h"
#include "clients/bench/fanout/player_socket.h"
#include "clients/bench/fanout/side.h"
#include "clients/sdk/link/link.h"

namespace wilco::bench {

// The SDK's own Link, over UDP, with no audio behind it.
class WilcoPlayer final : link::Network, link::Observer {
 public:
  WilcoPlayer(Player number, wire::Token token, const Site& site);

  // Throws if the relay has closed the connection for good.
  void serve(Ears& ears);
  link::Link& link() { return link_; }
  int connections() const { return connections_; }

  std::function<void(Bytes)> tap;  // Sees all that it sends.

 private:
  struct Path {
    link::PathId id;
    std::unique_ptr<PlayerSocket> socket;
    bool is_closed = false;
  };

  void open(const link::Route& route) override;
  void send(link::PathId path, Bytes datagram) override;
  void close(link::PathId path) override;
  void on_connected(std::string_view /*relay*/) override { ++connections_; }
  void on_closed(model::CloseReason reason, std::string_view message) override;
  void on_stream_start(link::StreamId /*stream*/, const link::Speaker& /*speaker*/, Time /*now*/) override {
    ears_->on_stream_start();
  }
  void on_frame(link::StreamId /*stream*/, const link::Frame& frame, Time now) override {
    ears_->on_frame(number_, frame.payload, now);
  }

  Player number_;
  const Site& site_;
  Ears* ears_ = nullptr;
  std::vector<Path> paths_;
  std::vector<link::Route> to_open_;
  std::uint32_t paths_opened_ = 0;
  int connections_ = 0;
  std::string failure_;
  link::Link link_;
};

}  // namespace wilco::bench
