#pragma once

#include "services/control/core/event.h"
#include "services/control/core/options.h"
#include "services/control/core/state.h"

namespace wilco::control {

// The time, and the counters of this term.
struct Clock {
  Time now{};
  WallTime wall{};
  std::uint64_t term = 0;
  std::uint64_t revisions = 0;
  std::uint64_t epochs = 0;

  model::Revision published() const { return model::stamp<model::Revision>(term, revisions); }
  model::Revision upcoming() const { return model::stamp<model::Revision>(term, revisions + 1); }
};

struct Worker {
  model::WorkerLoad load;
  std::set<std::string> rooms;  // Those whose home it is, and their sessions.
  std::size_t sessions = 0;
  Time hot_since = kNever;
};

struct Relay {
  RelayRecord record;
  std::vector<Worker> workers;
  bool takes_memberships = false;
  bool attached = false;
  bool stopping = false;  // It drains of its own accord.
  bool needs_snapshot = false;
  bool congested = false;
  Time heard_at{};
  Time fed_at{};
  model::Revision needed{};  // Of the last feed that changed anything for it.
  model::Revision applied{};
  std::size_t haunted_rooms = 0;

  bool draining() const { return stopping || record.drain_ordered; }
  bool has(model::Revision revision) const {
    return !needs_snapshot && applied >= std::min(revision, needed);
  }
};

// A worker that serves a room.
struct Holder {
  Relay* relay = nullptr;  // Attached.
  std::uint32_t worker = 0;
  model::Epoch epoch{};
  bool needs_snapshot = true;

  Worker& place() const { return relay->workers[worker]; }
};

// Where a room is. Placements are never stored: a new leader learns them from the relays.
struct Site {
  std::string region;
  std::size_t sessions = 0;
  model::Epoch epoch{};  // The highest known.
  std::optional<Holder> home;
  std::vector<Holder> leavers;  // They are handing it over.
  model::Placement announced;   // Lags behind `home` until that has the room.
  std::vector<Relay*> ghosts;   // Lost, and perhaps still serving it.
  Time ghosts_until = kNever;
  bool inherited = false;  // From an earlier term.

  const std::string& room() const { return announced.room; }
};

// The relays, and which of them serves each room. fleet.cpp follows what relays say; placement.cpp chooses.
class Fleet {
 public:
  Fleet(const Options& options, Clock& clock, const State& state, std::vector<Event>& events);
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;

  Status attach(const model::RelayHello& hello);
  void report(const std::string& name, const model::RelayReport& report);
  void lose(const std::string& name);
  Status order_drain(const std::string& name, bool drain);
  // Returns the relays that it gave up on.
  std::vector<std::string> tick();
  // Control itself stood still, so that silence says nothing of the relays.
  void discount_pause(Duration pause);

  void open(const std::string& room, const std::string& region);
  void resize(Site& site, std::size_t sessions);
  void close(const std::string& room);

  // The room's worker, then other relays, then the entry addresses.
  std::vector<model::Address> token_addresses(const std::string& room) const;
  // False if a token with these addresses is of no use any more, and one with token_addresses() would be.
  bool leads_to_live_relay(const std::vector<model::Address>& addresses) const;
  std::vector<model::Address> entry_addresses() const;
  bool is_unplaced(const std::string& room) const { return homeless_.contains(room); }
  std::size_t unplaced_count() const { return homeless_.size(); }
  std::size_t attached_count() const;
  std::size_t draining_count() const;  // Of those attached.
  // For each relay: the rooms whose home it is, and those that it is handing over.
  std::map<const Relay*, std::size_t> rooms_held();
  bool all_attached_have(model::Revision revision) const;
  // An empty or closed room stands for all rooms.
  bool is_applied(const std::string& room, model::Revision revision) const;

  ByName<Relay> relays;
  ByName<Site> sites;
  std::uint64_t highest_term_seen = 0;

  // For the publisher, which clears them.
  std::set<std::string> rooms_needing_snapshot;
  std::set<std::string> placements_changed;
  bool entries_changed = false;

 private:
  struct Slot {
    Relay* relay;
    std::uint32_t worker;
  };

  void adopt(Relay& relay, const model::HeldRoom& held);
  void take_loads(Relay& relay, const std::vector<model::WorkerLoad>& loads);
  void haunt(Site& site, Relay& relay);
  void lay_ghosts(Site& site, const Relay* only);
  void settle();
  void note(Event::Kind kind, const Relay& relay);

  void add_relays(std::vector<model::Address>& addresses) const;
  std::optional<Slot> best_slot(const std::string& region);
  void set_home(Site& site, std::optional<Holder> home);
  void add_leaver(Site& site, const Holder& leaver);
  void move(Site& site, Slot slot);
  void announce(Site& site);
  void announce_ready();
  void place(Site& site);
  void place_homeless();
  void evacuate();
  void shed(Worker& worker);

  const Options& options_;
  Clock& clock_;
  std::vector<Event>& events_;
  bool settled_ = false;
  bool epochs_forgotten_ = false;  // A relay has restarted, and its clients may remember a higher one.
  Time settle_at_;
  std::set<std::string> awaited_;
  std::set<std::string> homeless_;
  std::set<std::string> haunted_;
  std::set<std::string> handing_over_;  // Every room with leavers, and some that had them.
  ByName<model::Revision> announce_after_;
  Time unsure_until_{};  // A lost relay may have missed a change to a room that it no longer has here.
};

}  // namespace wilco::control
