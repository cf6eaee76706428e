#pragma once

#include "tests/oracle/calls.h"
#include "tests/support/brute_force.h"

namespace wilco::oracle {

// Who hears whom after a series of calls, worked out from the manual's rules. It is told only the calls that
// control accepted, reads none of control's state, and shares none of its logic.
class Oracle {
 public:
  explicit Oracle(const model::NetTable& nets) { set_table(nets); }

  void follow(const Call& call);

  const testing::BruteForce& room() const { return room_; }
  // It rises with each new session of the player. Zero while they have none.
  int session_number(const std::string& player) const {
    return room_.sessions.contains(player) ? sessions_begun_.at(player) : 0;
  }
  // A room that is deleted takes these with it.
  void forget_moderation();

 private:
  // A player, and a private net or the anchor of a formation. Their ids never coincide in these calls.
  using Place = std::pair<std::string, std::string>;

  void take(const Admit& call);
  void take(const Update& call);
  void take(const Remove& call) { end_session(call.player); }
  void take(const Kick& call);
  void take(const Mute& call);
  void take(const UpdateFormations& call);
  void take(const SetNets& call) { set_table(call.nets); }
  void take(const UpdateNetMembers& call);
  void take(const SetRoomState& call);

  void begin_session(const std::string& player);
  void put_session(const model::Session& session, const Ids& private_nets);
  void end_session(const std::string& player);
  void end_old_team(const std::string& player);
  void give(const Place& place);
  void set_member(const Place& place, bool member);
  void set_table(const model::NetTable& nets);
  void put_formation(const model::Formation& formation);
  void remove_formation(const std::string& id);
  void refresh_room();

  testing::BruteForce room_;
  std::map<std::string, int> sessions_begun_;
  std::map<std::string, std::string> last_teams_;
  std::set<std::string> muted_;
  std::set<std::string> kicked_;
  std::set<Place> listed_;  // By the table.
  std::set<Place> taken_off_;
  std::set<Place> added_;
  // What no former team gave: the places that this call gives, and those given while the player was away.
  std::set<Place> given_now_;
  std::set<Place> given_while_away_;
};

}  // namespace wilco::oracle
