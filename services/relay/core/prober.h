#pragma once

#include "services/relay/core/context.h"

namespace wilco::relay {

// Finds out for control whether players can reach workers that have had none yet. A few clients at a time are
// told that control is lost, with those workers first among the ways in. Clients of every version then say
// hello there, are sent back here, and stay. The other worker counts the hello.
class Prober {
 public:
  explicit Prober(Context& context) : context_(context) {}

  // Empty to stop.
  void set_targets(const std::vector<model::Address>& targets);
  // Every client has just been sent the true status, so the present turn is over.
  void restart() { next_turn_at_ = Time{}; }

  void poll(Time now);
  Time next_deadline() const;

 private:
  std::vector<ClientConnection*> choose_clients(Time now);
  bool ask(ClientConnection& connection, Time now);

  Context& context_;
  std::vector<model::Address> targets_;
  std::size_t next_target_ = 0;
  std::vector<wire::ConnectionId> asked_;
  Time next_turn_at_{};
};

}  // namespace wilco::relay
