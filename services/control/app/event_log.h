#pragma once

#include <deque>
#include <map>

#include "services/control/app/metrics.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {

// The latest events of this term, and those who watch them. Each watcher is only a place in the log, and
// reads at its own pace: one that falls off the end is told of the gap.
//
// A watcher is in one place at a time: ready (there may be events for it), sending (its call holds it until
// the caller has taken the last response), or asleep (it has seen everything). Only the ready ones cost
// anything.
class EventLog {
 public:
  EventLog(std::uint64_t term, std::size_t watchers_per_key, ControlMetrics& metrics)
      : term_(term), watchers_per_key_(watchers_per_key), metrics_(metrics) {}

  void append(std::vector<Event> events);
  // Serves WatchEvents. End the call before the log goes.
  void watch(const CallPtr& call, const KeyRecord& key);
  // Sends ready watchers what they have not seen, for a millisecond or two.
  void deliver();
  bool has_work() const { return !ready_.empty(); }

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
  Status count_watcher(const CallPtr& call, const NamePair& key_and_room);
  void send(Watcher watcher, const v1::WatchEventsResponse& response);
  void wake_for(const Event& event);
  std::string cursor_at(std::uint64_t index) const;
  std::uint64_t end() const { return first_ + events_.size(); }

  std::uint64_t term_;
  std::size_t watchers_per_key_;
  ControlMetrics& metrics_;
  std::deque<Event> events_;
  std::uint64_t first_ = 0;
  // By key and room. Calls share it, as they may end after the log has gone.
  std::shared_ptr<std::map<NamePair, std::size_t>> counts_ =
      std::make_shared<std::map<NamePair, std::size_t>>();
  std::deque<Watcher> ready_;
  std::multimap<std::string, Watcher> sleepers_;  // By room, which is empty for all.
  std::size_t sweep_sleepers_at_ = 0;
};

}  // namespace wilco::control
