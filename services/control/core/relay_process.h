#pragma once

#include <algorithm>
#include <set>

#include "libs/model/text.h"
#include "services/control/core/reachability.h"
#include "services/control/core/records.h"

namespace wilco::control {

struct WorkerStatus {
  model::WorkerLoad load;
  Time reported_at = Time::min();
  Reachability reachability;
  bool is_logged_unreachable = false;

  std::set<std::string> rooms;  // Those whose home it is, and their sessions.
  std::size_t sessions = 0;
  Time hot_since = kNever;
  Time handshakes_until{};  // When it will have admitted the players of the rooms moved here so far.

  bool may_have_players() const { return load.connections > 0 || reported_at == Time::min(); }
};

// What control knows of one run of wilco-relay.
struct RelayProcess {
  RelayRecord record;  // Its name is the one under which it is listed.
  std::vector<WorkerStatus> workers;
  bool takes_memberships = false;
  bool extended = false;
  bool attached = false;
  bool stopping = false;        // It drains of its own accord.
  bool may_be_cut_off = false;  // Control ended its stream, so nothing shows that the process has gone.
  bool awaits_probes = false;   // It keeps rooms only because no player has reached their next home.
  Time heard_at{};

  bool needs_snapshot = false;
  bool came_with_rooms = false;
  bool congested = false;
  model::Revision needed{};  // The last that changed anything for it.
  model::Revision applied{};
  std::vector<model::Address> known_entries;  // The entry addresses that it has acknowledged.
  std::optional<std::pair<model::Revision, std::vector<model::Address>>> sent_entries;

  bool draining() const { return stopping || record.drain_ordered; }
  bool has(model::Revision revision) const {
    return !needs_snapshot && applied >= std::min(revision, needed);
  }
  bool is_in(const std::string& region) const {
    return region.empty() || model::equal_ignoring_case(record.region, region);
  }
  // A 0.2.0 relay ignores probe addresses. But told that control may be lost, it has all its clients ask
  // its entry addresses, which comes to the same.
  bool probes_by_entries() const { return awaits_probes && !extended; }
};

struct WorkerRef {
  RelayProcess* relay = nullptr;
  std::uint32_t worker = 0;

  WorkerStatus& status() const { return relay->workers[worker]; }
  const std::vector<model::Address>& addresses() const { return relay->record.workers[worker]; }
  bool operator==(const WorkerRef&) const = default;
};

}  // namespace wilco::control
