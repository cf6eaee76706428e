#pragma once

#include "libs/room/model.h"
#include "services/control/core/world.h"

namespace wilco::control {

// Lets the rules of a room act on control's state. It notes who owns each record, and stores nothing that
// would leave a record as it is.
class StoredRoom final : public room::Model {
 public:
  StoredRoom(World& world, Room& room) : world_(world), room_(room) {}

  // The next put() of that player's session is stored in this record, and not in the one that is there.
  void prepare(SessionRecord draft) { draft_ = std::move(draft); }

  const std::string& name() const override { return room_.record.name; }
  bool is_partial() const override { return false; }
  const room::Groups& groups() const override { return room_; }
  const model::NetTable& nets() const override { return world_.state.table_of(room_); }
  const model::Session* find_session(const std::string& player) const override;

  using Model::put;
  void put(model::Session session) override;
  void erase_session(std::string player) override;
  void put_nets(std::optional<model::NetTable> nets) override;
  void apply(FormationRecord record, bool erased) override;
  void apply(MembershipRecord record, bool erased) override;
  void apply(DepartureRecord record, bool erased) override;

 private:
  void store(Record record, bool erased);

  World& world_;
  Room& room_;
  std::optional<SessionRecord> draft_;
};

}  // namespace wilco::control
