#pragma once

#include <deque>

#include "tests/sim/world/client.h"
#include "tests/sim/world/relay.h"

namespace wilco::sim {

// Two relays and one room, with the test as control. The room starts on `a`.
class Stage {
 public:
  explicit Stage(std::uint64_t seed = 1, model::NetTable nets = model::default_nets(),
                 const relay::EngineSettings& settings = {});

  wire::Token admit(model::Session session);
  // Starts a client, which connects as time passes.
  Client& start(wire::Token token, const LinkProfile& profile = kWired);
  Client& enter(model::Session session, const LinkProfile& profile = kWired) {
    return start(admit(std::move(session)), profile);
  }
  Client& enter_blue(const std::string& player, const LinkProfile& profile = kWired);
  // Throws if some client is not connected in 10 s.
  void connect_all();

  void change(const std::string& player, const std::function<void(model::Session&)>& edit);
  void end(const std::string& player, model::CloseReason reason, std::string message = {});
  // Fills in the room and its epoch, and gives it to each relay that holds the room.
  void update(const model::RoomUpdate& update);
  void move_room(Relay& to);
  void close_room();

  World world;
  Relay a;
  Relay b;
  std::deque<Client> clients;
  std::map<std::string, model::Session> sessions;

 private:
  void tell(Relay& relay, model::Feed feed);

  model::ClusterSecret secret_;
  model::NetTable nets_;
  std::uint64_t revision_ = 0;
  std::uint64_t epoch_ = 0;
  Relay* home_ = nullptr;
};

// Whether the stream has the ticks from 0 to frames - 1, once each, and has ended once.
bool is_whole(const Heard& heard, std::int64_t frames);

}  // namespace wilco::sim
