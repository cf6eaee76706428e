#include "services/relay/core/split_brain_guard.h"

#include <utility>

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// Talkers send several times a second, and with no talk every client pings each second. One ping may be lost.
constexpr Duration kLongestGap = 2500ms;
// A client asks about once a second, so this allows two tries.
constexpr Duration kTimeToAskOthers = 2s;

}  // namespace

void SplitBrainGuard::on_client_heard(Time now) {
  if (now - std::exchange(heard_at_, now) > kLongestGap) present_since_ = now;
}

bool SplitBrainGuard::may_forward(Time now) const {
  const auto has_had_time_since = [&](Time start) { return now - start >= kTimeToAskOthers; };
  return !is_disowned_ && (present_since_ < control_.lost_at || has_had_time_since(present_since_)) &&
         has_had_time_since(control_.resumed_at);
}

}  // namespace wilco::relay
