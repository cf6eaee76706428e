#pragma once

#include <functional>
#include <map>
#include <memory>
#include <queue>

#include "libs/model/address.h"
#include "tests/support/seeded_random.h"

namespace wilco::sim {

class ClientNetwork;
class Relay;

// Virtual time, and who is where.
class World {
 public:
  explicit World(std::uint64_t seed) : random(seed) {}

  Time now() const { return now_; }
  void at(Time when, std::function<void()> event);
  void after(Duration delay, std::function<void()> event) { at(now_ + delay, std::move(event)); }
  void run_for(Duration duration);
  // False if `limit` passes first.
  bool run_until(const std::function<bool()>& done, Duration limit = std::chrono::seconds(10));

  testing::SeededRandom random;
  std::map<model::Address, Relay*> relays;
  std::vector<ClientNetwork*> clients;  // Null once gone.

 private:
  struct Event {
    Time when;
    std::uint64_t order;
    mutable std::function<void()> run;
    bool operator<(const Event& other) const {
      return std::tie(when, order) > std::tie(other.when, other.order);
    }
  };

  bool step(Time until);

  Time now_{std::chrono::hours(1)};
  std::uint64_t events_made_ = 0;
  std::priority_queue<Event> events_;
};

// Calls back at a deadline that keeps changing, and not after it is destroyed.
class Alarm {
 public:
  Alarm(World& world, std::function<void()> callback);
  void set(Time deadline);

 private:
  struct State {
    std::function<void()> callback;
    Time rings_at = kNever;
  };
  World& world_;
  std::shared_ptr<State> state_;
};

}  // namespace wilco::sim
