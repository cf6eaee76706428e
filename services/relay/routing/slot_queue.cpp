#include "services/relay/routing/slot_queue.h"

#include <algorithm>

namespace wilco::routing {
namespace {

std::pair<std::int32_t, bool> rank_of(const Transmission* transmission) {
  return {transmission->talker->session.priority, transmission->incumbent};
}

}  // namespace

void SlotQueue::leave(Transmission& transmission) {
  std::erase(waiters_, &transmission);
  std::erase_if(holders_, [&](const Holder& holder) { return holder.transmission == &transmission; });
}

bool SlotQueue::is_held_by(const Transmission& transmission) const {
  return std::ranges::find(holders_, &transmission, &Holder::transmission) != holders_.end();
}

// Of equals, the last to come.
SlotQueue::HolderIterator SlotQueue::weakest_holder() {
  const auto by_rank = [](const Holder& holder) { return rank_of(holder.transmission); };
  return std::ranges::min_element(holders_.rbegin(), holders_.rend(), {}, by_rank).base() - 1;
}

SlotQueue::HolderIterator SlotQueue::holder_to_replace(const Transmission& waiter, const model::Net& net,
                                                       Time now) {
  if (const auto weakest = weakest_holder(); rank_of(weakest->transmission) < rank_of(&waiter))
    return weakest;
  if (net.yield_after_s == 0) return holders_.end();
  // One of higher rank would only take the slot straight back.
  return std::ranges::find_if(holders_, [&](const Holder& holder) {
    return now - holder.since >= std::chrono::seconds(net.yield_after_s) &&
           rank_of(holder.transmission) <= rank_of(&waiter);
  });
}

void SlotQueue::rebalance(const model::Net& net, Time now, std::pmr::vector<Transmission*>& changed) {
  const std::size_t cap = net.max_talkers;
  const auto unseat = [&](HolderIterator holder) {
    waiters_.push_back(holder->transmission);
    changed.push_back(holder->transmission);
    holders_.erase(holder);
  };
  while (holders_.size() > cap) unseat(weakest_holder());

  while (!waiters_.empty()) {
    Transmission* const next = *std::ranges::max_element(waiters_, {}, rank_of);
    if (holders_.size() == cap) {
      const auto holder = holder_to_replace(*next, net, now);
      if (holder == holders_.end()) return;
      unseat(holder);
    }
    std::erase(waiters_, next);
    holders_.push_back({next, now});
    changed.push_back(next);
  }
}

}  // namespace wilco::routing
