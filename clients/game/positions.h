#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "clients/game/game.h"
#include "libs/rpc/client.h"
#include "wilco/v1/game.pb.h"

namespace wilco::game {

// The game's last word on where each player is, and the thread that streams what has changed.
class Positions {
 public:
  // `broke` is called each time the stream ends, and `renewed` when control has new tokens for a room. Both
  // are called on threads of this object.
  Positions(rpc::ControlClient& client, std::chrono::milliseconds interval,
            std::function<void(const Error&)> broke, std::function<void(const std::string& room)> renewed);
  ~Positions();

  // These follow the game's calls as it makes them. A command's position counts once it is confirmed.
  void offer(const std::string& room, const std::string& player, const Position& at, Ticket command);
  void move(const std::string& room, const std::string& player, const Position& to);

  // These follow control's answers. Nothing is sent for a player until control knows them.
  void confirm(const std::string& room, const std::string& player, Ticket command);
  // Once `ended` had ended, the player had no position at control. One that a later command gives is kept.
  void drop(const std::string& room, const std::string& player, Ticket ended);
  void keep_alive(const std::string& room, bool wanted);

  Ids players(const std::string& room);
  std::optional<Position> latest(const std::string& room, const std::string& player);

 private:
  struct Track {
    std::optional<Position> at;
    std::map<Ticket, Position> offers;  // Of commands since the last move.
    Ticket command{};                   // The latest that gave a position.
    bool confirmed = false;
    bool unsent = false;
  };
  struct TrackedRoom {
    std::unordered_map<std::string, Track> tracks;
    bool alive = false;
    bool unsent = false;
  };

  Track* find(const std::string& room, const std::string& player);
  void run();
  void feed(rpc::CallStream& stream, const std::atomic<bool>& ended);
  std::vector<v1::StreamPositionsRequest> take_batches(bool everything);

  rpc::ControlClient& client_;
  const std::chrono::milliseconds interval_;
  const std::function<void(const Error&)> broke_;
  const std::function<void(const std::string&)> renewed_;

  std::mutex mutex_;
  std::condition_variable stopped_;
  std::unordered_map<std::string, TrackedRoom> rooms_;
  rpc::CallStream* stream_ = nullptr;
  bool stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace wilco::game
