#pragma once

#include <list>
#include <memory_resource>

#include "libs/wire/records.h"
#include "services/relay/core/counters.h"

namespace wilco::relay {

// Talkers' records that wait for their room's WorkBudget, oldest first. A room that says more than a core can
// carry loses the excess here.
class TalkBacklog {
 public:
  struct Entry {
    model::SessionId session;
    std::uint64_t instance;  // Of the client that sent it.
    Time arrived_at;
    wire::RecordType type;
    std::pmr::vector<std::uint8_t> body;
  };

  TalkBacklog(Counters& counters, std::pmr::memory_resource* memory)
      : counters_(counters), entries_(memory) {}

  void push(const model::SessionId& session, std::uint64_t instance, const wire::RawRecord& record,
            Time now) {
    if (entries_.size() == kMostEntries) drop_oldest();
    entries_.push_back(
        {session, instance, now, record.type, {std::from_range, record.body, entries_.get_allocator()}});
  }

  // Empty if all that was left was too old to be worth hearing.
  std::optional<Entry> pop(Time now) {
    while (!entries_.empty() && now - entries_.front().arrived_at > kLongestWait) drop_oldest();
    if (entries_.empty()) return std::nullopt;
    std::optional<Entry> entry = std::move(entries_.front());
    entries_.pop_front();
    return entry;
  }

  bool empty() const { return entries_.empty(); }

 private:
  // A frame from everyone in the largest room.
  static constexpr std::size_t kMostEntries = model::Limits{}.sessions_per_room;
  static constexpr Duration kLongestWait = std::chrono::milliseconds(500);

  void drop_oldest() {
    entries_.pop_front();
    counters_.drop(Drop::kRoomOverloaded);
  }

  Counters& counters_;
  std::pmr::list<Entry> entries_;
};

}  // namespace wilco::relay
