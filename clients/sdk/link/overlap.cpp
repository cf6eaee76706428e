#include "clients/sdk/link/overlap.h"

#include <algorithm>

namespace wilco::link {
namespace {

using namespace std::chrono_literals;

constexpr Duration kWaitForMove = 1s;
// An old relay waits 5 s for silent clients, and 15 s for live ones. Frames may still be on their way then.
constexpr Duration kLongestOverlap = 6s;
constexpr Duration kLongestOrderlyOverlap = 16s;
constexpr Duration kLingerWhenDone = 500ms;

Time after(Time start, Duration wait) { return start == kNever ? kNever : start + wait; }

}  // namespace

void Overlap::on_heard(Time now) {
  if (!may_listen(now)) heard_without_move_at_ = std::min(heard_without_move_at_, now);
}

bool Overlap::may_listen(Time now) const { return move_received_ || now < after(replaced_at_, kWaitForMove); }

Time Overlap::ends_at(bool is_orderly) const {
  const Time when_done = after(done_at_, kLingerWhenDone);
  if (move_received_)
    return std::min(when_done, after(replaced_at_, is_orderly ? kLongestOrderlyOverlap : kLongestOverlap));
  if (!superseded_sent_) return std::min(when_done, after(replaced_at_, kWaitForMove));
  return std::min(
      {when_done, after(replaced_at_, kLongestOverlap), after(heard_without_move_at_, kWaitForMove)});
}

}  // namespace wilco::link
