#pragma once

#include <algorithm>

#include "libs/model/feed.h"

namespace wilco::relay {

// A room's latest ended sessions, to tell a client that comes back why it cannot.
class Tombstones {
 public:
  void add(const std::vector<model::EndedSession>& ended) {
    ended_.append_range(ended);
    if (ended_.size() > 2 * model::kEndedSessionsKept)
      ended_.erase(ended_.begin(), ended_.end() - model::kEndedSessionsKept);
  }
  void clear() { ended_.clear(); }

  const model::EndedSession* find(const model::SessionId& id) const {
    const auto found = std::ranges::find(ended_, id, &model::EndedSession::id);
    return found == ended_.end() ? nullptr : &*found;
  }

 private:
  std::vector<model::EndedSession> ended_;  // Oldest first.
};

}  // namespace wilco::relay
