#pragma once

#include "libs/room/model.h"
#include "libs/room/sessions.h"
#include "wilco/v1/game.pb.h"

namespace wilco::game {

// The game's share of one room, from which it can be restored. Each call that control has accepted is
// applied here too, by the same rules.
class RoomMirror final : private room::Model {
 public:
  explicit RoomMirror(std::string name) : name_(std::move(name)) {}

  void admit(const v1::Session& session);
  void follow(const v1::SetRoomStateRequest& request, const v1::SetRoomStateResponse& response);
  // `result` is taken only for a player whom another service admitted.
  void follow(const v1::UpdateSessionRequest& request, const v1::Session& result);
  void follow(const v1::UpdateFormationsRequest& request);
  void follow(const v1::SetNetsRequest& request);
  void end_session(const std::string& player) { room::end_session(*this, player); }

  // For a player who has a session. Returns whether the token is news.
  bool take(const v1::Admission& admission);

  bool has_position(const std::string& player) const;
  v1::SetRoomStateRequest restore_request() const;

  // How many numbered writes control has accepted.
  std::uint64_t writes = 0;

 private:
  struct Entry {
    model::Session session;
    std::string token;
    bool has_left_nets = false;  // Perhaps ones of the server's table, which is not known here.
  };

  const std::string& name() const override { return name_; }
  bool is_partial() const override { return true; }
  const room::Groups& groups() const override { return groups_; }
  const model::NetTable& nets() const override { return nets_; }
  const model::Session* find_session(const std::string& player) const override;
  void put(model::Session session) override;
  void erase_session(std::string player) override;
  void put_nets(std::optional<model::NetTable> nets) override;
  void apply(room::FormationRecord record, bool erased) override { groups_.apply(std::move(record), erased); }
  void apply(room::MembershipRecord record, bool erased) override {
    groups_.apply(std::move(record), erased);
  }
  void apply(room::DepartureRecord record, bool erased) override { groups_.apply(std::move(record), erased); }

  void add_histories(v1::Restore& restore) const;

  std::string name_;
  room::ByName<Entry> players_;
  room::Groups groups_;
  model::NetTable nets_;
  bool has_own_nets_ = false;
};

}  // namespace wilco::game
