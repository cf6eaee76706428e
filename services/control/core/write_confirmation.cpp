#include "services/control/core/write_confirmation.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

#include "services/control/core/entry_addresses.h"

namespace wilco::control {

void WriteConfirmation::suspect(const RelayProcess& relay, const std::vector<std::string>& rooms,
                                bool missed_feeds) {
  if (rooms.empty() && !missed_feeds) return;
  suspects_[&relay] = {{rooms.begin(), rooms.end()}, context_.clock.now};
}

void WriteConfirmation::note_closed(const std::string& room) {
  for (auto& [relay, suspicion] : suspects_) {
    if (suspicion.rooms.erase(room) > 0) suspicion.closed_at = context_.clock.now;
  }
}

void WriteConfirmation::tick() {
  for (auto at = suspects_.begin(); at != suspects_.end();)
    at = age(*at->first, at->second) ? suspects_.erase(at) : std::next(at);
}

bool WriteConfirmation::is_isolated(const RelayProcess& relay) const {
  return relay.may_be_cut_off && context_.clock.now - relay.heard_at < RelayRegistry::kForgetAfter &&
         !leads_to_usable_relay(relay.known_entries, relays_, context_.options);
}

bool WriteConfirmation::age(const RelayProcess& relay, Suspicion& suspicion) {
  const Time now = context_.clock.now;
  if (is_isolated(relay)) {
    suspicion.since = now;
    if (relays_.attached_count() > 0 && !std::exchange(suspicion.is_logged, true)) {
      context_.log.warnings.push_back(fmt::format(
          "relay {} fell silent knowing of no relay that is up, so it may be serving by an old state, and "
          "writes "
          "to its rooms stay pending; if it has gone for good, say so with `wilcoctl relay drain`",
          model::quoted(relay.record.name)));
    }
  }
  const Time long_ago = now - context_.options.fencing_delay;
  if (suspicion.since > long_ago) return false;
  std::erase_if(suspicion.rooms, [&](const std::string& name) {
    const RoomPlacement* room = placements_.find(name);
    return room == nullptr || (room->is_announced() && room->announced_at <= long_ago);
  });
  return suspicion.rooms.empty() && suspicion.closed_at <= long_ago;
}

bool WriteConfirmation::is_applied_in(const RoomPlacement& room, model::Revision revision) const {
  const auto may_serve_it = [&](const Suspicion& suspicion) { return suspicion.rooms.contains(room.room()); };
  const auto has_it = [&](const Holder& holder) {
    return !holder.needs_snapshot && holder.relay->has(revision);
  };
  return revision <= context_.clock.published() && !room.awaits_adoption &&
         std::ranges::none_of(suspects_ | std::views::values, may_serve_it) &&
         (!room.home || has_it(*room.home)) && std::ranges::all_of(room.former_homes, has_it);
}

bool WriteConfirmation::is_applied_everywhere(model::Revision revision) const {
  return suspects_.empty() && all_attached_have(revision);
}

bool WriteConfirmation::all_attached_have(model::Revision revision) const {
  return revision <= context_.clock.published() &&
         std::ranges::all_of(relays_.all() | std::views::values, [&](const RelayProcess& relay) {
           return !relay.attached || relay.has(revision);
         });
}

}  // namespace wilco::control
