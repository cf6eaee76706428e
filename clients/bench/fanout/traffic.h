#pragma once

#include <functional>
#include <queue>
#include <random>

#include "clients/bench/fanout/tally.h"

namespace wilco::bench {

// Who talks when. Each turn lasts 1 to 4 s, and then another player takes over.
class Talkers {
 public:
  // With `random_phases` nobody follows the relay's beat, as the SDK would.
  Talkers(const Workload& workload, std::uint32_t players, std::uint64_t seed, bool random_phases, Time now);

  Time next_at() const { return queue_.empty() ? kNever : queue_.top().first; }
  void act(Side& side, Tally& tally, Time now);
  // Turns in these rooms and later ones end with their next frame, and none follows.
  void hush_from(std::uint32_t room) { first_hushed_room_ = room; }

  std::uint64_t transmissions = 0;

 private:
  struct Lane {
    std::uint32_t room;
    std::size_t net;
    Player talker = 0;
    std::int64_t frames_left = 0;
    bool has_begun = false;
  };
  using Due = std::pair<Time, std::size_t>;

  Time choose_talker(Lane& lane, Side& side, Tally& tally, Time now);
  std::uint32_t& talkers_with(Player player, std::size_t net);

  const Workload& workload_;
  std::uint32_t room_size_;
  bool random_phases_;
  std::mt19937_64 random_;
  std::vector<Lane> lanes_;
  std::vector<bool> is_talking_;
  std::vector<std::uint32_t> talkers_in_group_;
  std::uint32_t first_hushed_room_ = UINT32_MAX;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> queue_;
};

// Visits every player's socket in turn, evenly over a period.
class Sweeper {
 public:
  explicit Sweeper(Time now) : round_began_at_(now) {}

  // Serves a few that are due, so that no talker is kept waiting. Returns when to call again.
  Time step(Side& side, Ears& ears, Time now);

 private:
  Time round_began_at_;
  Player next_ = 0;
};

// Keeps the players connected, until `is_done` (asked after each round). Throws after a minute.
void idle_until(Side& side, const std::function<bool()>& is_done);
void idle_for(Side& side, Duration time);

}  // namespace wilco::bench
