#include "tests/sim/world/world.h"

#include <stdexcept>

namespace wilco::sim {

void World::at(Time when, std::function<void()> event) {
  events_.push({std::max(when, now_), ++events_made_, std::move(event)});
}

bool World::step(Time until) {
  if (events_.empty() || events_.top().when > until) {
    now_ = until;
    return false;
  }
  now_ = events_.top().when;
  const std::function<void()> run = std::move(events_.top().run);
  events_.pop();
  run();
  return true;
}

void World::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

bool World::run_until(const std::function<bool()>& done, Duration limit) {
  constexpr int kMostEventsInAnInstant = 1'000'000;
  const Time until = now_ + limit;
  for (int in_this_instant = 0; !done();) {
    const Time before = now_;
    if (!step(until)) return false;
    in_this_instant = now_ == before ? in_this_instant + 1 : 0;
    if (in_this_instant == kMostEventsInAnInstant)
      throw std::logic_error("a core's deadline does not advance");
  }
  return true;
}

Alarm::Alarm(World& world, std::function<void()> callback)
    : world_(world), state_(std::make_shared<State>(State{std::move(callback)})) {}

// Ringing early is harmless, so only an earlier deadline makes a new event.
void Alarm::set(Time deadline) {
  if (deadline >= state_->rings_at) return;
  state_->rings_at = deadline;
  world_.at(deadline, [weak = std::weak_ptr(state_), deadline] {
    const auto state = weak.lock();
    if (!state || state->rings_at != deadline) return;
    state->rings_at = kNever;
    state->callback();
  });
}

}  // namespace wilco::sim
