#pragma once

#include "services/relay/core/hooked_list.h"

namespace wilco::relay {

// One room's part of a FairQueue, oldest first.
template <typename Item>
struct Lane : Hook<Lane<Item>> {
  HookedList<Item> items;
};

// A queue in which rooms take turns, so that a room with much waiting delays the others by one turn at most.
template <typename Item>
class FairQueue {
 public:
  explicit FairQueue(std::size_t items_in_a_turn) : items_in_a_turn_(items_in_a_turn) {}

  void push(Lane<Item>& lane, Item& item) {
    lane.items.push_back(item);
    append_once(lanes_, lane);
  }

  // An item may unlink itself, so it can be empty and not know until the next serve().
  bool empty() const { return lanes_.empty(); }
  const Item* front() const {
    return lanes_.empty() || lanes_.front().items.empty() ? nullptr : &lanes_.front().items.front();
  }

  // `serve_front` takes the first item off the list that it is given, or returns false to stop for now.
  void serve(auto&& serve_front) {
    while (!lanes_.empty()) {
      Lane<Item>& lane = lanes_.front();
      for (; !lane.items.empty() && served_ < items_in_a_turn_; ++served_) {
        if (!serve_front(lane.items)) return;
      }
      served_ = 0;
      lanes_.pop_front();
      if (!lane.items.empty()) lanes_.push_back(lane);
    }
  }

 private:
  std::size_t items_in_a_turn_;
  std::size_t served_ = 0;  // In the present turn.
  HookedList<Lane<Item>> lanes_;
};

}  // namespace wilco::relay
