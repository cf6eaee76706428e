#pragma once

#include "services/control/core/placement_table.h"
#include "services/control/core/relay_registry.h"

namespace wilco::control {

// Gathers the evidence for each worker's Reachability. Only players can give it, since control is on another
// network than theirs. It comes in two ways, and clients of any version give both:
//
//   Probes. Relays have a few connected clients say hello to the workers that nobody has reached. Those
//   clients are only redirected home, and lose nothing if no answer comes.
//   Redirects. A client that gets no answer from its room's worker keeps asking other relays, which keep
//   sending it there. If that goes on while the worker hears from nobody, it is unreachable.
class ReachabilityMonitor {
 public:
  ReachabilityMonitor(FleetContext& context, RelayRegistry& relays, const PlacementTable& placements)
      : context_(context), relays_(relays), placements_(placements) {}

  void note_redirect(const std::string& room);
  void tick();
  std::vector<model::Address> probe_addresses();

 private:
  // Redirects to one placement of a room, with no long gap between them.
  struct RedirectRun {
    model::Epoch epoch{};
    Time first{};
    Time last{};
  };

  void count_probing_time();
  void log_verdicts();

  FleetContext& context_;
  RelayRegistry& relays_;
  const PlacementTable& placements_;
  ByName<RedirectRun> redirects_;
  Time ticked_at_ = context_.clock.now;
};

}  // namespace wilco::control
