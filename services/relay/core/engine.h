#pragma once

#include <utility>

#include "services/relay/core/gate.h"

namespace wilco::relay {

// All of one worker but its sockets and its clock. Give it every datagram that is waiting before each poll():
// bundles then grow with the load, and an overloaded worker gets cheaper per frame instead of collapsing.
class Engine {
 public:
  // It takes the room updates that are for `worker`.
  Engine(Settings settings, std::uint32_t worker, Outlet& outlet, Counters& counters, crypto::Random& random);

  // On return, the outlet has every frame that follows the state before.
  void apply(const model::Feed& feed, Time now);
  void set_control_lost(bool lost, Time now);
  void set_name(std::string name) { context_.settings.name = std::move(name); }
  void on_datagram(const Path& path, Bytes datagram, Time now);

  // Runs timers, and sends up to `limit` bundles.
  void poll(Time now, std::size_t limit = SIZE_MAX);
  Time next_deadline() const;

  std::vector<model::HeldRoom> held_rooms() const;
  // The rooms whose hand-over has finished since the last call.
  std::vector<model::HeldRoom> take_released() { return std::exchange(released_, {}); }

 private:
  void apply_rooms(const model::Feed& feed, std::vector<HostedRoom*>& stale, Time now);
  void retire_unlisted(const model::Feed& feed, std::vector<HostedRoom*>& stale, Time now);
  void follow_placement(const std::string& name, Time now);
  void close_room(const std::string& name);
  void watch(HostedRoom& room);
  void sweep(Time now);
  void expire_connections(Time now);

  std::uint32_t worker_;
  Context context_;
  Rooms rooms_;
  Gate gate_;
  HookedList<HostedRoom, &HostedRoom::poll_hook> active_rooms_;
  std::vector<model::HeldRoom> released_;
  Time sweep_at_{};
  Time expire_at_{};
};

}  // namespace wilco::relay
