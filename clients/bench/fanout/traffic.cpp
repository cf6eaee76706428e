#include "clients/bench/fanout/traffic.h"

#include <thread>
#include <utility>

#include "libs/loop/loop.h"
#include "libs/model/beat.h"

namespace wilco::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCapturePeriod = 10ms;
constexpr Duration kSweepPeriod = 80ms;
constexpr Player kSocketsInStep = 8;

}  // namespace

Talkers::Talkers(const Workload& workload, std::uint32_t players, std::uint64_t seed, bool random_phases,
                 Time now)
    : workload_(workload),
      room_size_(workload.is_one_room() ? players : workload.room_size),
      random_phases_(random_phases),
      random_(seed),
      is_talking_(players),
      talkers_in_group_(players * workload.nets.size()) {
  for (std::uint32_t room = 0; room < players / room_size_; ++room) {
    for (std::size_t net = 0; net < workload.nets.size(); ++net) {
      for (std::uint32_t i = 0; i < workload.nets[net].talkers; ++i) {
        queue_.emplace(now + Duration(random_() % Duration(800ms).count()), lanes_.size());
        lanes_.push_back({room, net});
      }
    }
  }
}

std::uint32_t& Talkers::talkers_with(Player player, std::size_t net) {
  const std::size_t group = workload_.room_of(player) * room_size_ + workload_.group_of(player, net);
  return talkers_in_group_[group * workload_.nets.size() + net];
}

// Returns when the first frame is due.
Time Talkers::choose_talker(Lane& lane, Side& side, Tally& tally, Time now) {
  do {
    lane.talker = lane.room * room_size_ + static_cast<Player>(random_() % room_size_);
  } while (is_talking_[lane.talker] ||
           talkers_with(lane.talker, lane.net) == workload_.nets[lane.net].talkers_in_group);
  is_talking_[lane.talker] = true;
  ++talkers_with(lane.talker, lane.net);
  lane.frames_left = workload_.never_stops ? INT64_MAX : 50 + static_cast<std::int64_t>(random_() % 151);
  lane.has_begun = false;

  // A frame ends with one of the microphone's blocks, so the SDK has two phases to choose from.
  const Time block = now + Duration(random_() % Duration(model::kTick).count());
  side.serve(lane.talker, tally);
  const auto hint = random_phases_ ? std::nullopt : side.frame_boundary_hint(lane.talker, now);
  if (!hint || model::is_on_the_beat(block, *hint)) return block;
  return block - now < kCapturePeriod ? block + kCapturePeriod : block - kCapturePeriod;
}

void Talkers::act(Side& side, Tally& tally, Time now) {
  const auto [due, index] = queue_.top();
  queue_.pop();
  Lane& lane = lanes_[index];
  const bool is_hushed = lane.room >= first_hushed_room_;
  if (lane.frames_left > 0) {
    if (!std::exchange(lane.has_begun, true)) {
      side.begin(lane.talker, lane.net, now);
      tally.note_transmission(lane.net);
      ++transmissions;
    }
    const bool is_last = --lane.frames_left == 0 || is_hushed;
    side.send(lane.talker, tally.make_frame(lane.talker, lane.net, now), is_last, now);
    if (!is_last) {
      queue_.emplace(due + model::kTick, index);
      return;
    }
    is_talking_[lane.talker] = false;
    --talkers_with(lane.talker, lane.net);
  }
  if (!is_hushed) queue_.emplace(choose_talker(lane, side, tally, now), index);
}

Time Sweeper::step(Side& side, Ears& ears, Time now) {
  const auto due_at = [&] { return round_began_at_ + kSweepPeriod * next_ / side.players(); };
  if (now < due_at()) return due_at();
  for (const Player end = std::min(next_ + kSocketsInStep, side.players()); next_ < end; ++next_)
    side.serve(next_, ears);
  if (next_ >= side.players()) {
    next_ = 0;
    round_began_at_ = std::max(round_began_at_ + kSweepPeriod, now);
  }
  return due_at();
}

void idle_until(Side& side, const std::function<bool()>& is_done) {
  struct Deaf final : Ears {
    void on_datagram(std::size_t /*bytes*/, Time /*arrived_at*/) override {}
    void on_frame(Player /*listener*/, Bytes /*payload*/, Time /*arrived_at*/) override {}
  } deaf;
  const Time limit = loop::now() + 1min;
  do {
    const Time began = loop::now();
    if (began > limit) throw std::runtime_error("the players did not all connect within a minute");
    for (Player player = 0; player < side.players(); ++player) side.serve(player, deaf);
    std::this_thread::sleep_until(began + kSweepPeriod / 4);
  } while (!is_done());
}

void idle_for(Side& side, Duration time) {
  idle_until(side, [end = loop::now() + time] { return loop::now() >= end; });
}

}  // namespace wilco::bench
