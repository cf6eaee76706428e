#include "clients/game/game.h"

#include "clients/game/executor.h"
#include "clients/game/requests.h"
#include "libs/rpc/convert.h"

namespace wilco::game {
namespace {

template <typename Request>
Request for_room(std::string room) {
  Request request;
  request.set_room(std::move(room));
  return request;
}

template <typename Request>
Request for_player(std::string room, std::string player) {
  auto request = for_room<Request>(std::move(room));
  request.set_player(std::move(player));
  if constexpr (requires { request.all_rooms(); }) request.set_all_rooms(request.room().empty());
  return request;
}

template <typename Request>
Request for_sanction(Sanction sanction) {
  auto request = for_player<Request>(std::move(sanction.room), std::move(sanction.player));
  request.set_reason(std::move(sanction.reason));
  if (sanction.duration) request.mutable_duration()->set_seconds(sanction.duration->count());
  return request;
}

class QueuedVoice final : public Voice {
 public:
  QueuedVoice(config::Credentials credentials, Options options)
      : executor_(std::move(credentials), std::move(options)) {}

  Ticket set_room(std::string room, RoomState state) override {
    auto request = for_room<v1::SetRoomStateRequest>(std::move(room));
    for (const Player& player : state.players) to_proto(player, *request.add_sessions());
    for (const Formation& formation : state.formations) to_proto(formation, *request.add_formations());
    if (state.nets) rpc::to_proto(*state.nets, *request.mutable_nets()->mutable_nets());
    return executor_.submit(std::move(request));
  }

  Ticket close_room(std::string room) override {
    auto request = for_room<v1::DeleteRoomRequest>(std::move(room));
    request.set_allow_missing(true);
    return executor_.submit(std::move(request));
  }

  Ticket set_nets(std::string room, model::NetTable nets) override {
    auto request = for_room<v1::SetNetsRequest>(std::move(room));
    rpc::to_proto(nets, *request.mutable_nets()->mutable_nets());
    return executor_.submit(std::move(request));
  }

  Ticket update_formations(std::string room, std::vector<Formation> formations, Ids remove) override {
    auto request = for_room<v1::UpdateFormationsRequest>(std::move(room));
    for (const Formation& formation : formations) to_proto(formation, *request.add_formations());
    rpc::assign(*request.mutable_remove(), remove);
    return executor_.submit(std::move(request));
  }

  Ticket join(std::string room, Player player) override {
    auto request = for_room<v1::AdmitSessionRequest>(std::move(room));
    to_proto(player, *request.mutable_session());
    return executor_.submit(std::move(request));
  }

  Ticket update(std::string room, std::string player, PlayerChange change) override {
    auto request = for_room<v1::UpdateSessionRequest>(std::move(room));
    request.mutable_session()->set_player(std::move(player));
    to_proto(change, request);
    return executor_.submit(std::move(request));
  }

  Ticket leave(std::string room, std::string player) override {
    auto request = for_player<v1::RemoveSessionRequest>(std::move(room), std::move(player));
    request.set_allow_missing(true);
    return executor_.submit(std::move(request));
  }

  void move(const std::string& room, const std::string& player, const Position& to) override {
    executor_.positions().move(room, player, to);
  }

  Ticket kick(std::string room, std::string player, std::string reason) override {
    auto request = for_player<v1::KickPlayerRequest>(std::move(room), std::move(player));
    request.set_reason(std::move(reason));
    return executor_.submit(std::move(request));
  }

  Ticket mute(Sanction mute) override {
    return executor_.submit(for_sanction<v1::MutePlayerRequest>(std::move(mute)));
  }
  Ticket ban(Sanction ban) override {
    return executor_.submit(for_sanction<v1::BanPlayerRequest>(std::move(ban)));
  }
  Ticket unmute(std::string room, std::string player) override {
    return executor_.submit(for_player<v1::UnmutePlayerRequest>(std::move(room), std::move(player)));
  }
  Ticket unban(std::string room, std::string player) override {
    return executor_.submit(for_player<v1::UnbanPlayerRequest>(std::move(room), std::move(player)));
  }

  std::vector<Event> poll() override { return executor_.poll(); }
  bool flush(std::chrono::milliseconds timeout) override { return executor_.flush(timeout); }

 private:
  Executor executor_;
};

}  // namespace

Result<std::unique_ptr<Voice>> Voice::open(const std::filesystem::path& credentials, Options options) {
  auto loaded = config::load_credentials(credentials);
  WILCO_TRY(loaded);
  return std::unique_ptr<Voice>(std::make_unique<QueuedVoice>(*std::move(loaded), std::move(options)));
}

}  // namespace wilco::game
