#pragma once

// Several services may share a room: a game, a recorder, an operator. When one of them states the whole room,
// it speaks only for its own share.

#include "services/control/core/sessions.h"

namespace wilco::control {

// The keys whose sessions, formations and memberships the caller may remove by leaving them out. An operator
// may remove any. A game may remove its own key's, those of a key that has been revoked, and those of a game
// key whose player it lists, since it is then taking over from that key.
class Share {
 public:
  Share(const World& world, const Room& room, const std::vector<SessionSpec>& listed);

  bool includes(const std::string& owner) const;

 private:
  const World& world_;
  std::set<std::string> taken_over_;
};

// Prepares a game's statement of a session that exists. The session becomes the caller's, and a field that
// another key has set stays as it is unless the game states a value for it.
void take_over(const Caller& caller, SessionRecord& record, room::SessionChange& change);

}  // namespace wilco::control
