#pragma once

#include "libs/model/basics.h"
#include "libs/model/report.h"

namespace wilco::control {

// Whether players can use one worker. A relay's stream to control says nothing of that: its advertised
// address may be wrong, or behind a firewall or a balancer that is not ready.
//
// A worker starts untested. It is reached once a player's packet has arrived, and unreachable once players
// have tried for some seconds and none got connected. A hello ends that, unless hellos were arriving when it
// failed: then it is the replies that are lost, and only a connection proves them mended. Such a worker goes
// on trial after a delay that doubles, and may take rooms again until it next fails.
class Reachability {
 public:
  enum class State : std::uint8_t { kUntested, kReached, kUnreachable };

  // A 0.2.0 relay does not count arrivals, so it cannot be probed. Only its connections tell.
  explicit Reachability(bool counts_arrivals = false) : counts_arrivals_(counts_arrivals) {}

  void observe(const model::WorkerLoad& load, Time now);
  // Players have been sent here from `since` on, and did not arrive. It counts unless others did.
  void note_failure(Time since, Time now);
  // Clients have been probing it for `spent` more.
  void note_probing(Duration spent, Duration patience);

  State state() const { return state_; }
  bool is_reached() const { return state_ == State::kReached; }
  // Whether it may have rooms at all, while there is a choice.
  bool is_usable() const { return state_ != State::kUnreachable || on_trial_; }
  // Whether players who have a working relay may be moved here.
  bool takes_players() const {
    return is_reached() || on_trial_ || (!counts_arrivals_ && state_ == State::kUntested);
  }
  bool wants_probes() const { return counts_arrivals_ && !takes_players(); }
  bool has_had_uplinks_since(Time since) const { return uplink_at_ >= since; }

 private:
  bool counts_arrivals_;
  State state_ = State::kUntested;
  std::uint64_t hellos_ = 0;
  std::uint64_t uplinks_ = 0;
  Time hello_at_ = Time::min();
  Time uplink_at_ = Time::min();
  Duration probed_for_{};
  bool needs_connection_ = false;
  bool on_trial_ = false;
  Time trial_at_{};
  int failures_ = 0;
};

}  // namespace wilco::control
