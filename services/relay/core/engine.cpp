#include "services/relay/core/engine.h"

#include <unordered_set>

#include "services/relay/core/uplink.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSweepEvery = 25ms;
constexpr Duration kExpireEvery = 1s;
constexpr Duration kConnectionTimeout = 15s;

}  // namespace

Engine::Engine(Settings settings, std::uint32_t worker, Outlet& outlet, Counters& counters,
               crypto::Random& random)
    : worker_(worker), context_(std::move(settings), outlet, counters, random), gate_(context_, rooms_) {}

void Engine::apply(const model::Feed& feed, Time now) {
  const bool fleet_changed =
      feed.entry_addresses && *feed.entry_addresses != context_.directory.entry_addresses();
  context_.directory.apply(feed);
  for (const std::string& name : feed.closed_rooms) close_room(name);

  std::vector<HostedRoom*> stale;
  if (feed.snapshot) retire_unlisted(feed, stale, now);
  apply_rooms(feed, stale, now);
  for (const model::Placement& placement : feed.placements) follow_placement(placement.room, now);
  if (fleet_changed) {
    for (const auto& [name, room] : rooms_) room->tell_of_fleet(now);
  }

  if (stale.empty()) return;
  for (HostedRoom* room : stale) room->has_stale_frames = true;
  context_.bundler.flush_if(
      now, [](const Connection& connection) { return connection.seat.room.has_stale_frames; });
  for (HostedRoom* room : stale) room->has_stale_frames = false;
}

void Engine::apply_rooms(const model::Feed& feed, std::vector<HostedRoom*>& stale, Time now) {
  for (const model::RoomUpdate& update : feed.rooms) {
    if (update.worker != worker_) continue;
    auto hosted = rooms_.find(update.room);
    if (hosted == rooms_.end()) {
      // A delta can cross the report that the room was released.
      if (!update.snapshot) continue;
      hosted = rooms_.emplace(update.room, std::make_unique<HostedRoom>(context_, update.room, now)).first;
    }
    if (hosted->second->apply(update, now)) stale.push_back(hosted->second.get());
    if (update.snapshot) follow_placement(update.room, now);
  }
}

void Engine::follow_placement(const std::string& name, Time now) {
  const auto hosted = rooms_.find(name);
  const model::Placement* placement = context_.directory.find_room(name);
  if (hosted == rooms_.end() || placement == nullptr) return;
  hosted->second->hand_over(*placement, now);
  watch(*hosted->second);
}

void Engine::retire_unlisted(const model::Feed& feed, std::vector<HostedRoom*>& stale, Time now) {
  std::unordered_set<std::string_view> listed;
  for (const model::RoomUpdate& update : feed.rooms) {
    if (update.worker == worker_) listed.insert(update.room);
  }
  for (const model::HeldRoom& held : held_rooms()) {
    if (listed.contains(held.room)) continue;
    if (context_.directory.find_room(held.room) == nullptr) {
      close_room(held.room);
    } else {
      HostedRoom& room = *stale.emplace_back(rooms_.at(held.room).get());
      room.freeze(now);
      watch(room);
    }
  }
}

void Engine::close_room(const std::string& name) {
  if (const auto hosted = rooms_.extract(name)) hosted.mapped()->close(model::CloseReason::kRoomClosed);
}

void Engine::set_control_lost(bool lost, Time now) {
  if (context_.is_control_lost() == lost) return;
  context_.control_lost_at = lost ? now : kNever;
  for (const auto& [name, room] : rooms_) room->tell_of_fleet(now);
}

void Engine::on_datagram(const Path& path, Bytes datagram, Time now) {
  Counters& counters = context_.counters;
  counters.datagrams_in.add();
  counters.bytes_in.add(std::ssize(datagram));
  if (datagram.size() > wire::kMaxDatagram) {
    counters.drop(Drop::kOversize);
  } else if (wire::has_type(datagram, wire::PacketType::kUplink)) {
    if (HostedRoom* room = handle_uplink(context_, path, datagram, now)) watch(*room);
  } else {
    gate_.on_hello(path, datagram, now);
  }
}

void Engine::watch(HostedRoom& room) {
  if (!room.poll_hook.is_linked() && room.needs_polling()) active_rooms_.push_back(room);
}

void Engine::poll(Time now, std::size_t limit) {
  if (now >= sweep_at_) sweep(now);
  if (now >= expire_at_) expire_connections(now);
  context_.bundler.flush(now, limit);
  gate_.poll(now);
}

void Engine::sweep(Time now) {
  sweep_at_ = now + kSweepEvery;
  for (auto item = active_rooms_.begin(); item != active_rooms_.end();) {
    HostedRoom& room = *item++;
    room.poll(now);
    if (room.is_gone(now)) {
      released_.push_back({room.name(), worker_, room.epoch()});
      rooms_.erase(released_.back().room);
    } else if (!room.needs_polling()) {
      room.poll_hook.unlink();
    }
  }
  decltype(context_.unacknowledged) waiting;
  waiting.swap(context_.unacknowledged);
  while (!waiting.empty()) context_.send_chunks(waiting.front(), now);
}

void Engine::expire_connections(Time now) {
  expire_at_ = now + kExpireEvery;
  for (auto item = context_.connections.begin(); item != context_.connections.end();) {
    const Connection& connection = *item++->second;
    if (now - connection.heard_at < kConnectionTimeout) continue;
    Seat& seat = connection.seat;
    if (seat.connection.get() == &connection) {
      seat.room.disconnect(seat, now);
    } else {
      seat.room.drop_candidate(seat);
    }
  }
}

Time Engine::next_deadline() const {
  const bool sweeps = !active_rooms_.empty() || !context_.unacknowledged.empty();
  return std::min({context_.bundler.next_deadline(), gate_.next_deadline(), sweeps ? sweep_at_ : kNever,
                   context_.connections.empty() ? kNever : expire_at_});
}

std::vector<model::HeldRoom> Engine::held_rooms() const {
  std::vector<model::HeldRoom> held;
  held.reserve(rooms_.size());
  for (const auto& [name, room] : rooms_) held.push_back({name, worker_, room->epoch()});
  return held;
}

}  // namespace wilco::relay
