#include "services/control/app/event_log.h"

#include <spdlog/spdlog.h>

#include <sstream>

#include "libs/model/text.h"
#include "libs/telemetry/log.h"
#include "services/control/core/budget.h"

namespace wilco::control {
namespace {

constexpr std::size_t kEventsKept = 100'000;
constexpr int kEventsPerResponse = 500;
constexpr std::size_t kBytesPerResponse = 64 << 10;
constexpr Duration kTimeForWatchers = std::chrono::milliseconds(2);

void show_event(const Event& event, v1::Event& out) {
  out.set_kind(static_cast<v1::EventKind>(event.kind));
  rpc::to_proto(event.time, *out.mutable_time());
  out.set_room(event.room);
  out.set_player(event.player);
  out.set_net(event.net);
  out.set_relay(event.relay);
  out.set_reason(event.reason);
}

}  // namespace

bool EventLog::Watcher::wants(const Event& event) const {
  if ((kinds >> static_cast<int>(event.kind) & 1) == 0) return false;
  if (!event.room.empty()) return room.empty() ? event.room.starts_with(room_prefix) : event.room == room;
  if (event.player.empty()) return room.empty() && room_prefix.empty();  // About a relay.
  if (!room.empty()) return room.starts_with(event.room_prefix);
  return room_prefix.starts_with(event.room_prefix) || event.room_prefix.starts_with(room_prefix);
}

void EventLog::append(std::vector<Event> events) {
  for (Event& event : events) {
    metrics_.events.Increment();
    if (event.kind == Event::Kind::kRoomPlaced) {
      metrics_.placements.Increment();
      spdlog::debug("room {} is placed on relay {}", event.room, event.relay);
    } else if (event.kind == Event::Kind::kRelayUp) {
      telemetry::log_record("relay up", {{"relay", event.relay}});
    } else if (event.kind == Event::Kind::kRelayDown) {
      metrics_.relays_lost.Increment();
      telemetry::log_record("relay down", {{"relay", event.relay}});
    }
    wake_for(event);
    events_.push_back(std::move(event));
  }
  for (; events_.size() > kEventsKept; ++first_) events_.pop_front();
}

void EventLog::wake_for(const Event& event) {
  const auto wake = [&](auto range) {
    for (auto [sleeper, last] = range; sleeper != last;)
      ready_.emplace_back(std::move(sleepers_.extract(sleeper++).mapped())).next = end();
  };
  const bool is_in_many_rooms = event.room.empty() && !event.player.empty();
  if (is_in_many_rooms) return wake(std::pair(sleepers_.begin(), sleepers_.end()));
  wake(sleepers_.equal_range(event.room));
  wake(sleepers_.equal_range(""));
}

std::string EventLog::cursor_at(std::uint64_t index) const { return fmt::format("{}.{}", term_, index); }

Result<EventLog::Watcher> EventLog::watcher_for(const v1::WatchEventsRequest& request,
                                                const KeyRecord& key) const {
  if (!request.room().empty()) WILCO_TRY(model::validate_id("room", request.room()));
  Watcher watcher{.room = request.room(), .room_prefix = key.room_prefix, .next = end()};
  if (request.kinds().empty()) watcher.kinds = ~0U;
  for (const int kind : request.kinds()) {
    if (!v1::EventKind_IsValid(kind)) return invalid_argument("kinds holds an unknown kind");
    watcher.kinds |= 1U << kind;
  }
  if (request.cursor().empty()) return watcher;
  std::uint64_t term = 0;
  char dot = 0;
  std::istringstream cursor(request.cursor());
  if (!(cursor >> term >> dot >> watcher.next) || dot != '.' || !cursor.eof()) {
    return invalid_argument("cursor is not one that this method gave");
  }
  watcher.missed = term != term_ || watcher.next > end();
  return watcher;
}

void EventLog::watch(const CallPtr& call, const KeyRecord& key) {
  call->read_one<v1::WatchEventsRequest>([this, call, key](const auto& request) {
    auto watcher = watcher_for(request, key);
    if (!watcher.ok()) return call->fail(watcher.error());
    if (const Status counted = count_watcher(call, {key.id, watcher->room}); !counted.ok())
      return call->fail(counted.error());
    watcher->call = call;
    const v1::WatchEventsResponse first = next_events(*watcher);
    send(*std::move(watcher), first);
  });
}

// This bounds the work that one event makes.
Status EventLog::count_watcher(const CallPtr& call, const NamePair& key_and_room) {
  const auto count = counts_->try_emplace(key_and_room).first;
  if (count->second >= watchers_per_key_)
    return limit_reached("this key's watchers of the same rooms", watchers_per_key_,
                         "--max-watchers-per-key");
  ++count->second;
  call->on_end([counts = counts_, count] {
    if (--count->second == 0) counts->erase(count);
  });
  return {};
}

void EventLog::send(Watcher watcher, const v1::WatchEventsResponse& response) {
  Call& call = *watcher.call;
  call.on_drained([this, watcher = std::move(watcher)] { ready_.push_back(watcher); });
  call.write(response);
}

v1::WatchEventsResponse EventLog::next_events(Watcher& watcher) {
  v1::WatchEventsResponse response;
  if (std::exchange(watcher.missed, false) || watcher.next < first_) {
    watcher.next = first_;
    v1::Event& gap = *response.add_events();
    gap.set_kind(v1::EVENT_KIND_GAP);
    rpc::to_proto(std::chrono::system_clock::now(), *gap.mutable_time());
    gap.set_cursor(cursor_at(first_));
    metrics_.event_gaps.Increment();
  }
  for (std::size_t bytes = 0;
       watcher.next < end() && response.events_size() < kEventsPerResponse && bytes < kBytesPerResponse;) {
    const Event& event = events_[watcher.next++ - first_];
    if (!watcher.wants(event)) continue;
    v1::Event& out = *response.add_events();
    show_event(event, out);
    out.set_cursor(cursor_at(watcher.next));
    bytes += out.ByteSizeLong();
  }
  response.set_cursor(cursor_at(watcher.next));
  return response;
}

void EventLog::deliver() {
  const Time until = std::chrono::steady_clock::now() + kTimeForWatchers;
  while (!ready_.empty() && std::chrono::steady_clock::now() < until) {
    Watcher watcher = std::move(ready_.front());
    ready_.pop_front();
    if (watcher.call->is_over()) continue;
    const v1::WatchEventsResponse response =
        watcher.next == end() ? v1::WatchEventsResponse() : next_events(watcher);
    if (response.events().empty()) {
      sleepers_.emplace(watcher.room, watcher);
    } else {
      send(std::move(watcher), response);
    }
  }
  if (sleepers_.size() < sweep_sleepers_at_) return;
  std::erase_if(sleepers_, [](const auto& sleeper) { return sleeper.second.call->is_over(); });
  sweep_sleepers_at_ = 2 * sleepers_.size() + 1;
}

}  // namespace wilco::control
