#include "services/control/core/adoption.h"

#include <utility>

namespace wilco::control {

Adoption::Adoption(FleetContext& context, RelayRegistry& relays, PlacementTable& placements,
                   WriteConfirmation& confirmation)
    : context_(context),
      placements_(placements),
      confirmation_(confirmation),
      ends_at_(context.clock.now + context.options.adoption_wait) {
  for (const auto& [name, relay] : relays.all()) {
    if (relay.record.may_serve) awaited_.insert(&relay);
  }
  if (awaited_.empty() || placements.all().empty()) finish();
}

void Adoption::take_hello(RelayProcess& relay, const model::RelayHello& hello, bool has_restarted) {
  if (awaited_.erase(&relay) > 0 && has_restarted) needs_new_epochs_ = true;
  for (const model::HeldRoom& held : hello.rooms) placements_.adopt(relay, held);
  if (!is_over_ && awaited_.empty()) finish();
}

void Adoption::tick() {
  if (!is_over_ && context_.clock.now >= ends_at_) finish();
}

void Adoption::finish() {
  is_over_ = true;
  std::vector<std::string> inherited;
  for (auto& [name, room] : placements_.all()) {
    if (!std::exchange(room.awaits_adoption, false)) continue;
    inherited.push_back(name);
    if (room.home && (needs_new_epochs_ || !awaited_.empty())) placements_.move(room, *room.home);
  }
  for (const RelayProcess* missing : std::exchange(awaited_, {}))
    confirmation_.suspect(*missing, inherited, false);
}

}  // namespace wilco::control
