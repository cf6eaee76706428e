#include "services/relay/core/hand_over.h"

#include <utility>

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kWaitForSilentClients = 5s;
constexpr Duration kWaitForLiveClients = 15s;
// Without control it is serving by rules that the room's new home may have changed.
constexpr Duration kWaitWithoutControl = 1500ms;
// Control sends a feed several times in this long.
constexpr Duration kFeedsStopAfter = 2s;
// A 0.2.0 client drops this relay 6 s after it has moved. That leaves 2 s to bring the room back.
constexpr Duration kStrandedAfter = 4s;
// Clients who are still arriving show that the new relay is busy, not that it cannot be reached.
constexpr Duration kProgressLasts = 1s;
constexpr Duration kLingerFor = 1s;

}  // namespace

bool HandOver::on_placement(const model::Placement& placement, model::Epoch own, Source source, Time now) {
  if (placement.addresses.empty()) return false;
  if (placement.epoch == move_.epoch && source == Source::kControl) is_ordered_by_control_ = true;
  // A room that came back in mid-move has clients on their way elsewhere, who must be called back.
  const bool came_back = placement.epoch == own && clients_were_sent_away_;
  if (placement.epoch <= move_.epoch || (placement.epoch <= own && !came_back)) return false;

  move_ = {placement.epoch, placement.addresses};
  clients_were_sent_away_ = !came_back;
  if (!came_back && !is_abandoned_) {
    phase_ = Phase::kHandingOver;
    began_at_ = progress_at_ = now;
    is_ordered_by_control_ = source == Source::kControl;
    is_stranded_ = false;
  }
  return true;
}

void HandOver::on_room_returned() {
  phase_ = Phase::kServing;
  is_abandoned_ = false;
}

void HandOver::abandon(Time now) {
  if (!std::exchange(is_abandoned_, true)) linger(now);
}

bool HandOver::poll(const Stragglers& stragglers, Time now) {
  is_stranded_ =
      stragglers.any_live && now - began_at_ >= kStrandedAfter && now - progress_at_ >= kProgressLasts;
  if (stragglers.any && now - began_at_ < longest_wait(stragglers, now)) return false;
  linger(now);
  return true;
}

Duration HandOver::longest_wait(const Stragglers& stragglers, Time now) const {
  // A leader that has lost its database counts as lost, but can still see through a move that it ordered.
  const bool is_kept_up_to_date = is_ordered_by_control_ && now - control_.fed_at < kFeedsStopAfter;
  if (control_.is_lost() && !is_kept_up_to_date) return kWaitWithoutControl;
  return stragglers.any_live && is_ordered_by_control_ ? kWaitForLiveClients : kWaitForSilentClients;
}

void HandOver::linger(Time now) {
  phase_ = Phase::kLingering;
  gone_at_ = now + kLingerFor;
}

}  // namespace wilco::relay
