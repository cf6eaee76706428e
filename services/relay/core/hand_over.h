#pragma once

#include "libs/model/feed.h"
#include "libs/wire/messages.h"
#include "services/relay/core/control_status.h"

namespace wilco::relay {

// Takes a room from this worker to a newer placement. Clients who were connected lose no frame, unless a wait
// runs out. Its phases:
//
//   serving       The room lives here.
//   handing over  Clients have been told to move. They connect to the new relay, keep this one, and listen to
//                 both. They talk to this one, and once it has granted them the floor to the new one too.
//   lingering     Clients have been told that the move is done. Frames on their way are still forwarded.
//   gone          The room can be destroyed.
//
// Handing over ends when every client has moved. Silent clients are waited for a few seconds, and live ones
// for longer; meanwhile the room is reported as stranded, so that control can bring it back. That returns it
// to serving, from any phase. Invariant: a hand-over that control is not keeping up to date ends within
// seconds, well before control counts a later change to the room as applied.
class HandOver {
 public:
  // Who told of a placement. A client can, with another relay's proof.
  enum class Source : std::uint8_t { kControl, kClient };
  // The clients who have not moved yet.
  struct Stragglers {
    bool any = false;
    bool any_live = false;  // Heard from lately, and since began_at().
  };

  explicit HandOver(const ControlStatus& control) : control_(control) {}

  // Returns true if move() is new, and clients must be sent it. `own` is the room's epoch here.
  bool on_placement(const model::Placement& placement, model::Epoch own, Source source, Time now);
  void on_room_returned();
  // Straight to lingering, for a room that may forward nothing more.
  void abandon(Time now);
  void on_client_moved(Time now) { progress_at_ = now; }
  // Returns true when handing over ends.
  bool poll(const Stragglers& stragglers, Time now);

  const wire::Move& move() const { return move_; }
  Time began_at() const { return began_at_; }
  bool is_leaving() const { return phase_ != Phase::kServing; }
  bool is_handing_over() const { return phase_ == Phase::kHandingOver; }
  bool is_stranded() const { return is_handing_over() && is_stranded_; }
  bool is_gone(Time now) const { return phase_ == Phase::kLingering && now >= gone_at_; }

 private:
  enum class Phase : std::uint8_t { kServing, kHandingOver, kLingering };

  Duration longest_wait(const Stragglers& stragglers, Time now) const;
  void linger(Time now);

  const ControlStatus& control_;
  Phase phase_ = Phase::kServing;
  wire::Move move_;
  bool clients_were_sent_away_ = false;
  bool is_ordered_by_control_ = false;
  bool is_abandoned_ = false;
  bool is_stranded_ = false;
  Time began_at_{};
  Time progress_at_{};
  Time gone_at_ = kNever;
};

}  // namespace wilco::relay
