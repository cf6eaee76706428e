#pragma once

#include <map>
#include <optional>

#include "wilco/v1/game.pb.h"

namespace wilco::game {

// One room as control has acknowledged it: enough to set its whole state again.
class RoomMirror {
 public:
  void replace(const v1::SetRoomStateRequest& state);
  void put(const v1::Session& session);
  void erase(const std::string& player) { players_.erase(player); }
  void apply(const v1::UpdateFormationsRequest& request);
  void set_nets(const v1::NetTable& nets);

  // Returns whether it is news.
  bool set_token(const std::string& player, const std::string& token);

  v1::SetRoomStateRequest state() const;

 private:
  struct Entry {
    v1::Session session;
    std::string token;
  };

  void put(const v1::Formation& formation);

  std::map<std::string, Entry> players_;
  std::map<std::string, v1::Formation> formations_;  // Members are in the sessions.
  std::optional<v1::NetTable> nets_;
};

}  // namespace wilco::game
