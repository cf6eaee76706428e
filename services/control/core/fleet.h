#pragma once

#include <utility>

#include "services/control/core/adoption.h"
#include "services/control/core/reachability_monitor.h"
#include "services/control/core/scheduler.h"
#include "services/control/core/term_watch.h"

namespace wilco::control {

// The relays, and which of them serves each room. It only passes each event to the parts that it concerns:
//
//   RelayRegistry        which processes there are, and which are alive
//   ReachabilityMonitor  whether players can reach them
//   PlacementTable       where each room is, and the steps of a move
//   Scheduler            where each room should be
//   WriteConfirmation    whether a write holds on every relay
//   Adoption, TermWatch  the start of a term, and the signs that it is over
class Fleet {
 public:
  Fleet(const Options& options, Clock& clock, const State& state, std::vector<Event>& events)
      : context_{options, clock, state, events} {}
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;

  // Returns the name under which the process is listed. The other calls take that one.
  Result<std::string> attach(const model::RelayHello& hello);
  void report(const std::string& name, const model::RelayReport& report);
  // `may_be_cut_off`: it was control that ended the stream.
  void lose(const std::string& name, bool may_be_cut_off);
  // To drain a relay that is down is to say that it has gone.
  Status order_drain(const std::string& name, bool drain);
  // Returns the relays that it gave up on.
  std::vector<std::string> tick();
  // Control itself stood still, so that silence says nothing of the relays.
  void discount_pause(Duration pause);

  void open(const std::string& room, const std::string& region);
  void close(const std::string& room);

  // The room's worker, then other relays, then the entry addresses.
  std::vector<model::Address> token_addresses(const std::string& room) const;
  // False if a token with these addresses is of no use any more, and one with token_addresses() would be.
  bool leads_to_live_relay(const std::vector<model::Address>& addresses) const;
  // What a relay is to tell its clients.
  std::vector<model::Address> entry_addresses_for(const RelayProcess& relay) const;
  const std::vector<model::Address>& probe_addresses() const { return probe_addresses_; }
  // Whether either may have changed since the last call.
  bool take_address_change() { return std::exchange(addresses_changed_, false); }
  bool has_address_change() const { return addresses_changed_; }

  bool is_unplaced(const std::string& room) const { return placements_.unplaced().contains(room); }
  bool all_attached_have(model::Revision revision) const { return confirmation_.all_attached_have(revision); }
  // An empty or closed room stands for all rooms.
  bool is_applied(const std::string& room, model::Revision revision) const;
  std::uint64_t highest_term_seen() const { return terms_.highest_term(); }
  FleetLog take_log() { return std::exchange(context_.log, {}); }

  RelayRegistry& relays() { return relays_; }
  const RelayRegistry& relays() const { return relays_; }
  PlacementTable& placements() { return placements_; }
  const PlacementTable& placements() const { return placements_; }

 private:
  void detach(RelayProcess& relay, bool may_be_cut_off);
  void refresh_addresses();

  FleetContext context_;
  RelayRegistry relays_{context_};
  PlacementTable placements_{context_};
  Scheduler scheduler_{context_, relays_, placements_};
  ReachabilityMonitor reachability_{context_, relays_, placements_};
  WriteConfirmation confirmation_{context_, relays_, placements_};
  Adoption adoption_{context_, relays_, placements_, confirmation_};
  TermWatch terms_{context_.clock};

  std::vector<model::Address> entry_addresses_;
  std::vector<model::Address> probe_addresses_;
  std::vector<std::string> probing_by_entries_;  // Relays.
  bool addresses_changed_ = false;
};

}  // namespace wilco::control
