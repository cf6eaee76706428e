#include "services/control/core/control.h"

#include <utility>

#include "services/control/core/expiry.h"
#include "services/control/core/keys.h"
#include "services/control/core/moderation.h"
#include "services/control/core/presence.h"

namespace wilco::control {
namespace {

constexpr Duration kOwnPause =
    std::chrono::seconds(1);  // A longer gap between calls means control stood still.
constexpr Duration kExpiryPeriod = std::chrono::milliseconds(500);
constexpr int kCoordinatesDroppedAtOnce = 256;  // So that no call waits behind a large batch.

}  // namespace

Control::Control(Options options, std::uint64_t term, State stored, crypto::Random& random, Time now,
                 WallTime wall)
    : world_(std::move(options), Clock{now, wall, term}, std::move(stored), random) {
  if (world_.state.secrets.empty()) rotate_secret(world_);
  restart_expiry_clocks(world_);
  enforce_restrictions(world_);
}

void Control::set_time(Time now, WallTime wall) {
  const Duration gap = now - std::exchange(world_.clock.now, now);
  world_.clock.wall = wall;
  if (gap <= kOwnPause) return;
  world_.fleet.discount_pause(gap);
  if (gap > kConnectionStaleAfter) restart_expiry_clocks(world_);
}

void Control::housekeep() {
  store_relays();
  drop_stale_coordinates();
  if (world_.clock.now < next_expiry_) return;
  next_expiry_ = world_.clock.now + kExpiryPeriod;
  expire_restrictions(world_);
  expire_idle(world_);
  token_renewal_.run(world_);
  retire_unused_secrets(world_);
}

void Control::store_relays() {
  State& state = world_.state;
  for (const auto& [name, relay] : world_.fleet.relays().all()) {
    const RelayRecord* stored = find_in(state.relays, name);
    if (stored == nullptr || *stored != relay.record) state.put(relay.record);
  }
  for (auto at = state.relays.begin(); at != state.relays.end();) {
    const RelayRecord& stored = (at++)->second;
    if (!world_.fleet.relays().all().contains(stored.name)) state.erase(stored);
  }
}

// Otherwise a restart would send a relay the place where a moving player began.
void Control::drop_stale_coordinates() {
  auto& waiting = world_.first_streamed;
  for (int done = 0; done < kCoordinatesDroppedAtOnce && !waiting.empty(); ++done, waiting.pop_back()) {
    SessionRecord* const* found = find_in(world_.state.sessions, waiting.back());
    if (found == nullptr || !(*found)->presence.streamed) continue;
    SessionRecord record = **found;
    record.session.coordinates.reset();
    world_.state.put(std::move(record));
  }
}

void Control::saved() { world_.state.forget_undo(); }

void Control::undo(std::size_t changes, std::size_t events) {
  world_.state.undo_to(changes);
  world_.unsaved_events.resize(events);
}

std::vector<RelayFeed> Control::take_feeds() {
  const bool new_revision = !world_.state.has_unsaved() && std::exchange(written_, false);
  return publisher_.publish(new_revision);
}

Time Control::positions_due() const {
  return world_.moved.empty() || world_.next_positions <= world_.clock.now ? kNever : world_.next_positions;
}

// A write's events go before those it caused, such as the placement of a room it created.
std::vector<Event> Control::take_events() {
  if (world_.state.has_unsaved()) return {};
  std::vector<Event> events = std::exchange(world_.unsaved_events, {});
  for (Event& event : std::exchange(world_.events, {})) {
    const bool undone = event.kind == Event::Kind::kRoomPlaced && !world_.state.rooms.contains(event.room);
    if (!undone) events.push_back(std::move(event));
  }
  return events;
}

void Control::relay_report(const std::string& relay, const model::RelayReport& report) {
  world_.fleet.report(relay, report);
  for (const model::SessionEvent& event : report.events) take_session_event(world_, event);
}

}  // namespace wilco::control
