#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "wilco/v1/game.pb.h"

namespace wilco::game {

// One room as control has acknowledged it: enough to set its whole state again.
class RoomMirror {
 public:
  void replace(const v1::SetRoomStateRequest& state);
  void put(const v1::Session& session);
  // Takes only what the mask changed, so that an operator's changes do not become the game's.
  void update(const v1::Session& session, google::protobuf::FieldMask changed);
  void erase(const std::string& player);
  void apply(const v1::UpdateFormationsRequest& request);
  void set_nets(const v1::NetTable& nets);

  // Returns whether it is news.
  bool set_token(const std::string& player, const std::string& token);

  bool has_position(const std::string& player) const;
  v1::SetRoomStateRequest state() const;

 private:
  struct Entry {
    v1::Session session;
    std::string token;
  };

  // From one id to the others that name it, so that a change costs what it touches.
  class Index {
   public:
    void add(const std::string& key, const std::string& id);
    void remove(const std::string& key, const std::string& id) { pairs_.erase({key, id}); }
    std::vector<std::string> find(const std::string& key) const;

   private:
    std::set<std::pair<std::string, std::string>> pairs_;
  };

  void put(const v1::Formation& formation);
  void erase_formation(const std::string& id);
  void move_to(v1::Session& session, const std::string& formation);

  std::map<std::string, Entry> players_;
  std::map<std::string, v1::Formation> formations_;  // Members are in the sessions.
  std::optional<v1::NetTable> nets_;
  Index members_;   // Players, by formation.
  Index anchored_;  // Formations, by anchor.
  Index children_;  // Formations, by parent.
};

}  // namespace wilco::game
