#include "tests/support/local_relay.h"

#include <future>

#include "services/relay/worker/relay_worker.h"

namespace wilco::testing {
namespace {

constexpr const char* kRoom = "room";
constexpr model::Epoch kEpoch{1};

}  // namespace

LocalRelay::LocalRelay(const std::string& host)
    : secret_{1, crypto::system_random().next<crypto::Key>()},
      worker_(*relay::RelayWorker::start({.name = "local"}, 0, loop::parse_literal({host, 0}).value())) {
  apply({.snapshot = true,
         .secrets = {{secret_}},
         .rooms = {{.room = kRoom, .epoch = kEpoch, .snapshot = true, .nets = model::default_nets()}},
         .placements = {{kRoom, kEpoch, {address()}}}});
}

LocalRelay::~LocalRelay() = default;

std::string LocalRelay::admit(model::Session& session) {
  if (session.id == model::SessionId{}) session.id = crypto::system_random().next<model::SessionId>();
  if (session.callsign.empty()) session.callsign = session.player;
  update({.sessions = {session}});
  return wire::format_token(
      wire::make_token(secret_, kRoom, session.id, model::Revision{revision_}, {address()}));
}

std::string LocalRelay::admit(const std::string& player, const std::string& team) {
  model::Session session{.player = player, .team = team};
  return admit(session);
}

void LocalRelay::update(model::RoomUpdate update) {
  update.room = kRoom;
  update.epoch = kEpoch;
  apply({.rooms = {std::move(update)}});
}

void LocalRelay::apply(model::Feed feed) {
  feed.revision = model::Revision{++revision_};
  const auto applied = std::make_shared<std::promise<void>>();
  const auto done = applied->get_future();
  worker_->post([&feed](relay::Engine& engine, Time now) { engine.apply(feed, now); },
                [applied] { applied->set_value(); });
  done.wait();
}

model::Address LocalRelay::address() const { return worker_->address(); }
const relay::Counters& LocalRelay::counters() const { return worker_->counters(); }

}  // namespace wilco::testing
