#pragma once

// The rules of a room are the functions of this folder. They act on a Model, which only stores: control's
// keeps a journal for its database, and wilco::game's is the copy from which it restores a room. Both
// therefore reach the same state from the same calls.

#include "libs/model/result.h"
#include "libs/room/groups.h"

namespace wilco::room {

class Model {
 public:
  virtual ~Model() = default;

  virtual const std::string& name() const = 0;
  // A partial model holds one caller's share of a room, and is given only calls that control has accepted.
  // It takes on trust the names of parents, members and nets that it does not have.
  virtual bool is_partial() const = 0;

  virtual const Groups& groups() const = 0;
  virtual const model::NetTable& nets() const = 0;  // Each net's members are sorted.
  virtual const model::Session* find_session(const std::string& player) const = 0;

  // Each takes a copy, because the stored one may go.
  virtual void put(model::Session session) = 0;
  virtual void erase_session(std::string player) = 0;
  virtual void put_nets(std::optional<model::NetTable> nets) = 0;  // Absent: the server's.
  virtual void apply(FormationRecord record, bool erased) = 0;
  virtual void apply(MembershipRecord record, bool erased) = 0;
  virtual void apply(DepartureRecord record, bool erased) = 0;

  void put(auto record) { apply(std::move(record), false); }
  void erase(auto record) { apply(std::move(record), true); }
};

}  // namespace wilco::room
