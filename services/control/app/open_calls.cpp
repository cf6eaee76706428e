#include "services/control/app/open_calls.h"

#include <algorithm>

#include "services/control/core/budget.h"

namespace wilco::control {
namespace {

constexpr std::size_t kMostUnsentBytes = 32 << 20;
constexpr Duration kLongestStall = std::chrono::seconds(5);
// When all keys together have twice one key's limit, each may still have this many.
constexpr std::size_t kCallsAlwaysAllowed = 100;

}  // namespace

Status OpenCalls::admit(const CallPtr& call, const KeyRecord& key) {
  Load& load = loads_[key.id];
  std::size_t& count = load.count_of(*call);
  if (count >= most_per_key_) {
    return limit_reached(
        call->method().server_streaming() ? "this key's open streams" : "this key's calls in flight",
        most_per_key_, "--max-calls-per-key");
  }
  // A relay's feed has bounds of its own.
  const bool is_relay = key.role == Role::kRelay;
  if (!is_relay && count >= kCallsAlwaysAllowed && calls_.size() >= 2 * most_per_key_)
    return Error{ErrorCode::kUnavailable, "control is overloaded; try again"};
  ++count;
  if (!is_relay) call->count_unsent_in(load.unsent);
  calls_.emplace(call, Holder{key.id, key.hash, &load});
  return {};
}

void OpenCalls::note_ended(const CallPtr& call) { --calls_.extract(call).mapped().load->count_of(*call); }

bool OpenCalls::is_backed_up(const std::string& key_id) const {
  return *loads_.at(key_id).unsent > kMostUnsentBytes;
}

void OpenCalls::cancel_stalled(Time now) {
  for (const auto& [id, load] : loads_) {
    std::size_t unsent = *load.unsent;
    if (unsent <= kMostUnsentBytes) continue;
    std::vector<Call*> stalled;
    for (const auto& [call, holder] : calls_) {
      if (holder.load == &load && call->sending_since() < now - kLongestStall) stalled.push_back(call.get());
    }
    std::ranges::sort(stalled, {}, &Call::sending_since);
    for (Call* call : stalled) {
      if (unsent <= kMostUnsentBytes / 2) break;
      unsent -= call->backlog();
      call->context.TryCancel();
    }
  }
}

void OpenCalls::end_streams_of_revoked_keys(const State& state) {
  for (const auto& [call, holder] : calls_) {
    if (!call->method().server_streaming()) continue;
    const KeyRecord* key = find_in(state.keys, holder.key_id);
    if (key == nullptr || key->revoked || key->hash != holder.key_hash)
      call->abort({ErrorCode::kUnauthenticated, "the key has been revoked"});
  }
}

void OpenCalls::abort_all(const Error& error) {
  for (const auto& [call, holder] : calls_) call->abort(error);
}

}  // namespace wilco::control
