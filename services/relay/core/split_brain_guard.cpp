#include "services/relay/core/split_brain_guard.h"

#include <utility>

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestGap = 2500ms;
constexpr Duration kTimeToAskOthers = 2s;

}  // namespace

void SplitBrainGuard::on_client_heard(Time now) {
  if (now - std::exchange(heard_at_, now) > kLongestGap) present_since_ = now;
}

void SplitBrainGuard::on_confirmed(Time now) {
  is_disowned_ = false;
  confirmed_at_ = now;
}

bool SplitBrainGuard::may_forward(Time now) const {
  const auto has_had_time_since = [&](Time start) { return now - start >= kTimeToAskOthers; };
  return !is_disowned_ && (present_since_ < control_.lost_at || has_had_time_since(present_since_)) &&
         (confirmed_at_ >= control_.resumed_at || has_had_time_since(control_.resumed_at));
}

}  // namespace wilco::relay
