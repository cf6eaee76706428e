#pragma once

#include <optional>

#include "clients/bench/fanout/workload.h"
#include "libs/model/basics.h"

namespace wilco::bench {

// Is told of all that the players receive.
class Ears {
 public:
  virtual ~Ears() = default;
  virtual void on_datagram(std::size_t bytes, Time arrived_at) = 0;
  virtual void on_stream_start() {}
  virtual void on_frame(Player listener, Bytes payload, Time arrived_at) = 0;
};

// A server, and clients of it that speak its own protocol.
class Side {
 public:
  virtual ~Side() = default;

  // Adds or removes players at the end, and returns when the server has settled. Whole rooms that cost
  // nothing while silent may be kept.
  virtual void resize(std::uint32_t players) = 0;
  // The first `players` are about to talk, or with 0 have stopped.
  virtual void set_talking(std::uint32_t /*players*/) {}

  virtual std::optional<Time> frame_boundary_hint(Player /*talker*/, Time /*now*/) { return std::nullopt; }
  virtual void begin(Player talker, std::size_t net, Time now) = 0;
  virtual void send(Player talker, Bytes payload, bool last, Time now) = 0;
  // Reads the player's socket dry, and does its housekeeping.
  virtual void serve(Player player, Ears& ears) = 0;

  // Of all the server's processes. Empty for one that runs elsewhere.
  virtual std::optional<Duration> cpu_time() const = 0;
  // How much the process that carries voice has grown since it had no players.
  virtual std::optional<std::size_t> grown_bytes() const = 0;
  virtual std::uint32_t players() const = 0;
};

}  // namespace wilco::bench
