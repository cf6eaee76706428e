#include "tests/sim/world/stage.h"

#include <numeric>
#include <stdexcept>

namespace wilco::sim {
namespace {

constexpr const char* kStageRoom = "room";

}  // namespace

Stage::Stage(std::uint64_t seed, model::NetTable nets, const relay::EngineSettings& settings)
    : world(seed),
      a(world, "a", settings),
      b(world, "b", settings),
      secret_{7, world.random.next<crypto::Key>()},
      nets_(std::move(nets)) {
  move_room(a);
}

void Stage::tell(Relay& relay, model::Feed feed) {
  feed.revision = model::Revision{++revision_};
  if (relay.is_running() && !relay.unreachable) relay.apply(feed);
}

wire::Token Stage::admit(model::Session session) {
  session.id = world.random.next<model::SessionId>();
  session.has_position = session.coordinates.has_value();
  sessions[session.player] = session;
  const model::Revision issued{revision_ + 1};
  update({.sessions = {session}});
  return wire::make_token(secret_, kStageRoom, session.id, issued,
                          {home_->address(), (home_ == &a ? b : a).address()});
}

Client& Stage::start(wire::Token token, const LinkProfile& profile) {
  return clients.emplace_back(world, std::move(token), profile);
}

Client& Stage::enter_blue(const std::string& player, const LinkProfile& profile) {
  return enter(model::Session{.player = player, .team = "blue"}, profile);
}

void Stage::connect_all() {
  std::size_t done = 0;
  const auto all_done = [&] {
    while (done < clients.size() && (clients[done].link().connected() || clients[done].closed)) ++done;
    return done == clients.size();
  };
  if (!world.run_until(all_done)) throw std::runtime_error("a client did not connect");
}

void Stage::change(const std::string& player, const std::function<void(model::Session&)>& edit) {
  edit(sessions.at(player));
  update({.sessions = {sessions.at(player)}});
}

void Stage::end(const std::string& player, model::CloseReason reason, std::string message) {
  update({.ended = {{sessions.extract(player).mapped().id, reason, std::move(message)}}});
}

void Stage::update(const model::RoomUpdate& update) {
  if (update.nets) nets_ = *update.nets;
  for (Relay* relay : {&a, &b}) {
    if (!relay->is_running()) continue;
    model::Feed feed;
    for (const model::HeldRoom& held : relay->engine().held_rooms()) {
      feed.rooms.push_back(update);
      feed.rooms.back().room = held.room;
      feed.rooms.back().epoch = held.epoch;
    }
    tell(*relay, std::move(feed));
  }
}

void Stage::move_room(Relay& to) {
  home_ = &to;
  const model::Epoch epoch{++epoch_};
  model::RoomUpdate snapshot{.room = kStageRoom, .epoch = epoch, .snapshot = true, .nets = nets_};
  for (const auto& [player, session] : sessions) snapshot.sessions.push_back(session);
  model::Feed feed{.secrets = {{secret_}},
                   .entry_addresses = {{a.address(), b.address()}},
                   .rooms = {snapshot},
                   .placements = {{kStageRoom, epoch, {to.address()}}}};
  tell(to, feed);
  feed.rooms.clear();
  tell(&to == &a ? b : a, feed);
}

void Stage::close_room() {
  for (Relay* relay : {&a, &b}) tell(*relay, {.closed_rooms = {kStageRoom}});
}

bool is_whole(const Heard& heard, std::int64_t frames) {
  std::vector<std::int64_t> expected(static_cast<std::size_t>(frames));
  std::iota(expected.begin(), expected.end(), 0);
  return std::ranges::equal(heard.ticks, expected) && heard.ends == 1;
}

}  // namespace wilco::sim
