#pragma once

#include <deque>
#include <list>
#include <map>

#include "services/control/app/metrics.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {

// The latest events of this term, and those who watch them. Each watcher is only a place in the log, and
// reads at its own pace: one that falls off the end is told of the gap.
class EventLog {
 public:
  EventLog(std::uint64_t term, Metrics& metrics) : term_(term), metrics_(metrics) {}

  void append(std::vector<Event> events);
  // Serves WatchEvents. End the call before the log goes.
  void watch(const CallPtr& call, const KeyRecord& key);
  // Sends each watcher that is ready for more what it has not seen.
  void deliver();

 private:
  struct Watcher {
    CallPtr call;
    std::string room;
    std::string room_prefix;
    std::uint32_t kinds = 0;  // A bit for each.
    std::uint64_t next = 0;
    bool missed = false;

    bool wants(const Event& event) const;
  };

  Result<Watcher> watcher_for(const v1::WatchEventsRequest& request, const KeyRecord& key) const;
  v1::WatchEventsResponse next_events(Watcher& watcher);
  void wake_for(const Event& event);
  std::string cursor_at(std::uint64_t index) const;
  std::uint64_t end() const { return first_ + events_.size(); }

  std::uint64_t term_;
  Metrics& metrics_;
  std::deque<Event> events_;
  std::uint64_t first_ = 0;
  std::list<Watcher> watchers_;
  // Those who watch one room and have seen all its events, by room. They cost nothing until it has another.
  std::multimap<std::string, Watcher> sleepers_;
  std::size_t sweep_sleepers_at_ = 0;
};

}  // namespace wilco::control
