#include "services/relay/core/engine.h"

#include <unordered_set>
#include <utility>

#include "services/relay/core/uplink.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSweepEvery = 25ms;
constexpr Duration kExpireEvery = 1s;
constexpr Duration kConnectionTimeout = 15s;
// Control gives a relay up after 2 s of silence. A worker with connections may idle for kExpireEvery, and a
// shorter pause than this ends before control can count any change elsewhere as applied.
constexpr Duration kLongestPause = 2500ms;
// However many rooms have work waiting, the socket is read again after this much of it.
constexpr std::uint64_t kWaitingStepsInARound = 4 * WorkBudget::kStepsInARound;

}  // namespace

Engine::Engine(EngineSettings settings, std::uint32_t worker, Outlet& outlet, Counters& counters,
               crypto::Random& random)
    : worker_(worker),
      context_(std::move(settings), outlet, counters, random),
      handshaker_(context_, rooms_),
      prober_(context_) {}

void Engine::notice_pause(Time now) {
  if (now - std::exchange(called_at_, now) > kLongestPause && !context_.connections.empty())
    context_.control.resumed_at = now;
}

void Engine::apply(const model::Feed& feed, Time now) {
  notice_pause(now);
  context_.control.fed_at = now;
  const bool fleet_changed =
      feed.entry_addresses && *feed.entry_addresses != context_.directory.entry_addresses();
  context_.directory.apply(feed);
  for (const std::string& name : feed.closed_rooms) close_room(name);

  RoomsToFlush to_flush;
  if (feed.snapshot) disown_unlisted(feed, to_flush, now);
  apply_rooms(feed, to_flush, now);
  for (const model::Placement& placement : feed.placements) follow_placement(placement.room, now);
  if (fleet_changed) send_fleet_status(now);
  if (feed.probe_addresses) prober_.set_targets(*feed.probe_addresses);
  context_.bundler.flush_rooms(to_flush, now);
}

void Engine::apply_rooms(const model::Feed& feed, RoomsToFlush& to_flush, Time now) {
  for (const model::RoomUpdate& update : feed.rooms) {
    if (update.worker != worker_) continue;
    auto hosted = rooms_.find(update.room);
    if (hosted == rooms_.end()) {
      // A delta can cross the report that the room was released.
      if (!update.snapshot) continue;
      hosted = rooms_.emplace(update.room, std::make_unique<HostedRoom>(context_, update.room, now)).first;
    }
    HostedRoom& room = *hosted->second;
    if (room.apply(update, now)) to_flush.insert(&room.ready_downlinks());
    if (update.snapshot) follow_placement(update.room, now);
    watch(room);
  }
}

void Engine::follow_placement(const std::string& name, Time now) {
  const auto hosted = rooms_.find(name);
  const model::Placement* placement = context_.directory.find_room(name);
  if (hosted == rooms_.end() || placement == nullptr) return;
  hosted->second->follow(*placement, HandOver::Source::kControl, now);
  watch(*hosted->second);
}

void Engine::disown_unlisted(const model::Feed& feed, RoomsToFlush& to_flush, Time now) {
  std::unordered_set<std::string_view> listed;
  for (const model::RoomUpdate& update : feed.rooms) {
    if (update.worker == worker_) listed.insert(update.room);
  }
  for (const model::HeldRoom& held : held_rooms()) {
    if (listed.contains(held.room)) continue;
    if (context_.directory.find_room(held.room) == nullptr) {
      close_room(held.room);
    } else {
      HostedRoom& room = *rooms_.at(held.room);
      room.disown(now);
      to_flush.insert(&room.ready_downlinks());
      watch(room);
    }
  }
}

void Engine::close_room(const std::string& name) {
  if (const auto hosted = rooms_.extract(name)) hosted.mapped()->seats().close_all();
}

void Engine::set_control_lost(bool lost, Time now, Time since) {
  notice_pause(now);
  if (context_.control.is_lost() == lost) return;
  context_.control.lost_at = lost ? since : kNever;
  send_fleet_status(now);
}

void Engine::send_fleet_status(Time now) {
  for (const auto& [name, room] : rooms_) room->send_fleet_status(now);
  prober_.restart();
}

void Engine::on_datagram(const Path& path, Bytes datagram, Time now) {
  notice_pause(now);
  Counters& counters = context_.counters;
  counters.datagrams_in.add();
  counters.bytes_in.add(std::ssize(datagram));
  if (datagram.size() > wire::kMaxDatagram) {
    counters.drop(Drop::kOversize);
  } else if (wire::has_type(datagram, wire::PacketType::kUplink)) {
    if (HostedRoom* room = handle_uplink(context_, path, datagram, now)) watch(*room);
  } else {
    handshaker_.on_hello(path, datagram, now);
  }
}

void Engine::watch(HostedRoom& room) {
  if (room.has_timers()) append_once(rooms_with_timers_, room);
  if (room.has_work()) append_once(rooms_with_work_, room);
}

void Engine::poll(Time now, std::size_t limit) {
  notice_pause(now);
  ++context_.round;
  if (now >= sweep_at_) sweep(now);
  if (now >= expire_at_) expire_connections(now);
  if (!rooms_with_work_.empty()) work(now);
  prober_.poll(now);
  context_.bundler.flush(now, limit);
  handshaker_.poll(now);
}

// Rooms take turns, and those that this round has no time for are first in the next.
void Engine::work(Time now) {
  HookedList<HostedRoom, HasWork> waiting;
  waiting.swap(rooms_with_work_);
  for (std::uint64_t steps = 0; !waiting.empty() && steps < kWaitingStepsInARound;) {
    HostedRoom& room = waiting.front();
    waiting.pop_front();
    steps += room.work(now);
    watch(room);
  }
  rooms_with_work_.splice(rooms_with_work_.begin(), waiting);
}

void Engine::sweep(Time now) {
  sweep_at_ = now + kSweepEvery;
  for (auto item = rooms_with_timers_.begin(); item != rooms_with_timers_.end();) {
    HostedRoom& room = *item++;
    room.poll(now);
    if (room.hand_over().is_gone(now)) {
      released_.push_back({room.name(), worker_, room.epoch()});
      rooms_.erase(released_.back().room);
      continue;
    }
    if (!room.has_timers()) unlink<HasTimers>(room);
    watch(room);
  }
  context_.retransmitter.poll(now);
}

void Engine::expire_connections(Time now) {
  expire_at_ = now + kExpireEvery;
  for (auto item = context_.connections.begin(); item != context_.connections.end();) {
    const ClientConnection& connection = *item++->second;
    if (now - connection.heard_at() < kConnectionTimeout) continue;
    Seat& seat = connection.seat();
    if (seat.connection.get() == &connection) {
      seat.room.seats().disconnect(seat, now);
    } else {
      seat.room.seats().drop_handshake(seat);
    }
  }
}

Time Engine::next_deadline() const {
  if (!rooms_with_work_.empty()) return Time{};
  const bool sweeps = !rooms_with_timers_.empty() || !context_.retransmitter.is_idle();
  return std::min({context_.bundler.next_deadline(), handshaker_.next_deadline(), prober_.next_deadline(),
                   sweeps ? sweep_at_ : kNever, context_.connections.empty() ? kNever : expire_at_});
}

std::vector<model::HeldRoom> Engine::held_rooms() const {
  std::vector<model::HeldRoom> held;
  held.reserve(rooms_.size());
  for (const auto& [name, room] : rooms_) held.push_back({name, worker_, room->epoch()});
  return held;
}

void Engine::collect(model::RelayReport& report) {
  report.released.append_range(std::exchange(released_, {}));
  report.redirected.append_range(handshaker_.take_redirected());
  for (const HostedRoom& room : rooms_with_timers_) {
    if (room.hand_over().is_stranded()) report.stranded.push_back({room.name(), worker_, room.epoch()});
  }
}

}  // namespace wilco::relay
