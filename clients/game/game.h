#pragma once

// Wilco for a game server. Every call but flush() returns at once and may be made from any thread.
//
// Commands reach control in the order given, and are sent again through an outage until it answers. Each
// ends in one event, from poll(), that carries its ticket. After an outage, whatever control has lost of
// those commands is put back. What operators and other services have done in the same rooms stays.

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/model/net.h"
#include "libs/model/position.h"
#include "libs/model/result.h"

namespace wilco::game {

using Position = model::Vec3;  // Metres.
using Ids = std::vector<std::string>;

struct Player {
  std::string id;
  std::string callsign;  // Empty: the id.
  std::string team;
  std::optional<Position> position;
  std::string formation;
  std::optional<Ids> transmit_nets;  // Absent: all.
  int priority = 0;
  bool monitor = false;
  Ids blocked_players;
  Ids private_nets;
};

// What is absent stays as it is, but a new team ends the formation and private nets unless they are given.
struct PlayerChange {
  std::optional<std::string> callsign;
  std::optional<std::string> team;
  std::optional<std::optional<Position>> position;
  std::optional<std::string> formation;
  std::optional<std::optional<Ids>> transmit_nets;
  std::optional<int> priority;
  std::optional<bool> monitor;
  std::optional<Ids> blocked_players;
  std::optional<Ids> private_nets;
};

// For PlayerChange.
inline constexpr std::optional<std::optional<Position>> kNoPosition{std::in_place};
inline const std::optional<std::optional<Ids>> kAllNets{std::in_place};

struct Formation {
  std::string id;
  model::FormationLevel level = model::FormationLevel::kFlight;
  std::string parent;
  std::string anchor;  // The lead, who is not among the members.
  Ids members;
};

struct RoomState {
  std::vector<Player> players;
  std::vector<Formation> formations;
  std::optional<model::NetTable> nets;  // Absent: as they are.
};

// An empty room is every room that the key may touch.
struct Sanction {
  std::string room;
  std::string player;
  std::optional<std::chrono::seconds> duration;  // Absent: until lifted.
  std::string reason;
};

enum class Ticket : std::uint64_t {};

struct Event {
  enum class Kind : std::uint8_t {
    kApplied,   // The command holds on every relay.
    kPending,   // The command is stored, and a relay has yet to confirm it.
    kFailed,    // The command changed nothing; `text` says why.
    kToken,     // `text` is for this player's client alone, and replaces any earlier token.
    kRefused,   // The player is banned, or was kicked or removed, and has no session; `text` says which.
    kOutage,    // Control cannot be reached; `text` says why. Voice goes on, and commands wait.
    kRestored,  // Control is back, and has all of the game's commands, except in a room that kFailed named.
  };

  Kind kind = Kind::kApplied;
  Ticket ticket{};  // Zero where no command caused it.
  std::string room;
  std::string player;  // Empty where it concerns no one player.
  std::string text;
};

struct Options {
  std::chrono::milliseconds position_interval{50};
  std::string region;  // Where rooms are placed.
};

class Voice {
 public:
  // Reads game.yaml, or another credentials file. It does not wait for control.
  static Result<std::unique_ptr<Voice>> open(const std::filesystem::path& credentials, Options options = {});

  // Drops commands that are still queued: flush() first. It may wait a few seconds for one in flight.
  virtual ~Voice() = default;

  // A game server that has restarted calls this first: listed players keep their tokens and connections.
  // Other players are removed if the same key admitted them.
  virtual Ticket set_room(std::string room, RoomState state) = 0;
  virtual Ticket close_room(std::string room) = 0;
  virtual Ticket set_nets(std::string room, model::NetTable nets) = 0;
  // One step. Each formation replaces its namesake, members included.
  virtual Ticket update_formations(std::string room, std::vector<Formation> formations, Ids remove) = 0;

  // Gives a kToken or a kRefused event before its ending. Voids the player's earlier token.
  virtual Ticket join(std::string room, Player player) = 0;
  virtual Ticket update(std::string room, std::string player, PlayerChange change) = 0;
  virtual Ticket leave(std::string room, std::string player) = 0;
  // Call it as often as you like: only the latest is sent. It does nothing for a player with no position.
  virtual void move(const std::string& room, const std::string& player, const Position& to) = 0;

  virtual Ticket mute(Sanction mute) = 0;
  virtual Ticket unmute(std::string room, std::string player) = 0;
  virtual Ticket kick(std::string room, std::string player, std::string reason) = 0;
  virtual Ticket ban(Sanction ban) = 0;
  virtual Ticket unban(std::string room, std::string player) = 0;

  // What has happened since the last call.
  virtual std::vector<Event> poll() = 0;
  // Waits until every command has ended. False if the time ran out first.
  virtual bool flush(std::chrono::milliseconds timeout) = 0;
};

}  // namespace wilco::game
