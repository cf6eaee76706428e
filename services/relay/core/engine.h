#pragma once

#include "services/relay/core/handshaker.h"
#include "services/relay/core/prober.h"

namespace wilco::relay {

// All of one worker but its sockets and its clock. Give it every datagram that is waiting before each poll():
// bundles then grow with the load, and an overloaded worker gets cheaper per frame instead of collapsing.
class Engine {
 public:
  // It takes the room updates that are for `worker`.
  Engine(EngineSettings settings, std::uint32_t worker, Outlet& outlet, Counters& counters,
         crypto::Random& random);

  // On return, the outlet has every frame that follows the state before.
  void apply(const model::Feed& feed, Time now);
  // `since` is when control was last heard: a silent loss is noticed only later.
  void set_control_lost(bool lost, Time now, Time since);
  Time last_feed_at() const { return context_.control.fed_at; }
  void set_name(std::string name) { context_.settings.name = std::move(name); }
  void on_datagram(const Path& path, Bytes datagram, Time now);

  // Begins a round: runs timers and waiting work, and sends up to `limit` bundles.
  void poll(Time now, std::size_t limit = SIZE_MAX);
  Time next_deadline() const;

  std::vector<model::HeldRoom> held_rooms() const;
  // Adds the rooms that are stranded, and those that were released or redirected since the last call.
  void collect(model::RelayReport& report);

 private:
  // Rooms whose waiting frames must leave before a feed counts as applied.
  using RoomsToFlush = std::unordered_set<Lane<Downlink>*>;

  void notice_pause(Time now);
  void apply_rooms(const model::Feed& feed, RoomsToFlush& to_flush, Time now);
  void disown_unlisted(const model::Feed& feed, RoomsToFlush& to_flush, Time now);
  void follow_placement(const std::string& name, Time now);
  void close_room(const std::string& name);
  void send_fleet_status(Time now);
  void watch(HostedRoom& room);
  void work(Time now);
  void sweep(Time now);
  void expire_connections(Time now);

  std::uint32_t worker_;
  Context context_;
  Rooms rooms_;
  Handshaker handshaker_;
  Prober prober_;
  HookedList<HostedRoom, HasTimers> rooms_with_timers_;
  HookedList<HostedRoom, HasWork> rooms_with_work_;
  std::vector<model::HeldRoom> released_;
  Time called_at_{};
  Time sweep_at_{};
  Time expire_at_{};
};

}  // namespace wilco::relay
