#pragma once

#include "services/control/core/write_confirmation.h"

namespace wilco::control {

// The start of a term, in which a new leader learns from the relays where the rooms are.
//
// It waits for every process that the database says may be serving, for up to Options::adoption_wait.
// Meanwhile no stored room is placed or moved, and no write to one is applied. Then it is over. If a relay
// has not come, or has restarted, any room may have had a higher epoch there than the one that was adopted.
// So every room gets a new epoch, which outranks those, and a missing relay is suspected of serving them all.
class Adoption {
 public:
  Adoption(FleetContext& context, RelayRegistry& relays, PlacementTable& placements,
           WriteConfirmation& confirmation);

  // `has_restarted`: the hello came from another process than the one that was stored.
  void take_hello(RelayProcess& relay, const model::RelayHello& hello, bool has_restarted);
  void tick();
  void discount_pause(Duration pause) { ends_at_ += pause; }
  bool is_over() const { return is_over_; }

 private:
  void finish();

  FleetContext& context_;
  PlacementTable& placements_;
  WriteConfirmation& confirmation_;
  std::set<const RelayProcess*> awaited_;
  Time ends_at_;
  bool needs_new_epochs_ = false;
  bool is_over_ = false;
};

}  // namespace wilco::control
