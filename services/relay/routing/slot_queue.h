#pragma once

#include <memory_resource>
#include <vector>

#include "services/relay/routing/transmission.h"

namespace wilco::routing {

// Who holds the slots of one group on one net, and who waits for them.
class SlotQueue {
 public:
  using allocator_type = std::pmr::polymorphic_allocator<>;
  explicit SlotQueue(const allocator_type& allocator) : holders_(allocator), waiters_(allocator) {}

  void enter(Transmission& transmission) { waiters_.push_back(&transmission); }
  void leave(Transmission& transmission);
  std::size_t size() const { return holders_.size() + waiters_.size(); }

  // Hands out free slots, and takes some back by rank or by age. Adds those who won or lost one to `changed`.
  void rebalance(const model::Net& net, Time now, std::pmr::vector<Transmission*>& changed);
  bool is_held_by(const Transmission& transmission) const;

 private:
  struct Holder {
    Transmission* transmission;
    Time since;
  };
  using HolderIterator = std::pmr::vector<Holder>::iterator;

  HolderIterator weakest_holder();
  HolderIterator holder_to_replace(const Transmission& waiter, const model::Net& net, Time now);

  std::pmr::vector<Holder> holders_;         // Longest first.
  std::pmr::vector<Transmission*> waiters_;  // Longest first.
};

}  // namespace wilco::routing
