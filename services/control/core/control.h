#pragma once

#include "services/control/core/budget.h"
#include "services/control/core/publisher.h"
#include "services/control/core/tokens.h"
#include "services/control/core/world.h"

namespace wilco::control {

// One term of leadership, with no I/O and no clock. Its driver goes round this cycle:
//
//   1. write() any number of commands, and housekeep()
//   2. take_changes(); if there are any, store them, then call saved() or not_saved()
//   3. take_feeds() and take_events(); answer each write once is_applied()
//
// Steps 1 and 2 must wait while changes are being stored. All else may be called at any time.
class Control {
 public:
  // `term` is higher than any before it. `stored` is all that earlier terms saved.
  Control(Options options, std::uint64_t term, State stored, crypto::Random& random, Time now, WallTime wall);

  void set_time(Time now, WallTime wall);
  // About every 100 ms. Returns the relays that it has given up on, whose streams the driver must end.
  std::vector<std::string> tick() { return world_.fleet.tick(); }

  // Runs `command(World&)`, which returns a Result. If that is an error, nothing has changed.
  template <typename Command>
  auto write(const Command& command) {
    const std::size_t changes = world_.state.mark();
    const std::size_t events = world_.unsaved_events.size();
    world_.state.usage.forget_growth();
    auto result = command(world_);
    if (result.ok()) {
      if (const Status fits = check_growth(world_); !fits.ok()) result = fits.error();
    }
    if (!result.ok()) undo(changes, events);
    world_.caller = {};
    written_ = true;
    return result;
  }
  // Control's own writes, such as expiry.
  void housekeep();
  // The revision that will hold what has just been written.
  model::Revision write_revision() const { return world_.clock.upcoming(); }

  std::vector<Change> take_changes() { return world_.state.take_changes(); }
  void saved();
  // Undoes them. As the store may have them all the same, write no more in this term.
  void not_saved() { undo(0, 0); }

  std::vector<RelayFeed> take_feeds();
  // When take_feeds() will have positions to give.
  Time positions_due() const;
  std::vector<Event> take_events();
  // Whether no relay can still be following an earlier state of the room, or with no room, of any.
  bool is_applied(const std::string& room, model::Revision revision) const {
    return world_.fleet.is_applied(room, revision);
  }

  // Returns the name under which the relay is listed, which the other calls and the feeds use. A hello from a
  // relay that is attached replaces its earlier stream.
  Result<std::string> relay_hello(const model::RelayHello& hello) { return world_.fleet.attach(hello); }
  void relay_report(const std::string& relay, const model::RelayReport& report);
  // `may_be_cut_off`: it was control that ended the stream, so the relay is probably still running.
  void relay_lost(const std::string& relay, bool may_be_cut_off = false) {
    world_.fleet.lose(relay, may_be_cut_off);
  }
  // While a relay is, its rooms' changes and positions wait, and only the latest of each is kept.
  void relay_congested(const std::string& relay, bool congested) {
    if (RelayProcess* found = world_.fleet.relays().find(relay)) found->congested = congested;
  }
  // If a relay has shown a term above this one, this leader is out of date and must stop.
  std::uint64_t highest_term_seen() const { return world_.fleet.highest_term_seen(); }

  // For reading, and for presence.h.
  World& world() { return world_; }

 private:
  void undo(std::size_t changes, std::size_t events);
  void store_relays();
  void drop_stale_coordinates();

  World world_;
  Publisher publisher_{world_};
  bool written_ = false;
  Time next_expiry_{};
  TokenRenewal token_renewal_;
};

}  // namespace wilco::control
