#include "clients/bench/fanout/game_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "libs/loop/loop.h"
#include "libs/model/result.h"
#include "libs/rpc/client.h"
#include "libs/rpc/convert.h"
#include "wilco/v1/game.pb.h"

namespace wilco::bench {
namespace {

constexpr int kAdmissionsInBatch = 500;
constexpr Duration kPositionPeriod = std::chrono::milliseconds(100);

std::string player_name(std::uint32_t seat) { return fmt::format("player-{}", seat); }

// Each dogfight flies east at 250 m/s, 10 km from the next, and its aircraft circle within a kilometre.
void place(auto& position, std::uint32_t seat, double seconds) {
  const double angle = seconds / 4 + seat;
  position.set_x(250 * seconds + 1000 * std::cos(angle));
  position.set_y(10'000.0 * dogfight_of(seat) + 1000 * std::sin(angle));
  position.set_z(3000 + 10.0 * (seat % 8));
}

}  // namespace

GameServer::GameServer(config::Credentials credentials, const Workload& workload)
    : client_(std::make_unique<rpc::ControlClient>(std::move(credentials))),
      workload_(workload),
      prefix_("bench-" + rpc::new_request_id().substr(0, 8)) {}

GameServer::~GameServer() {
  fly(0);
  for (std::uint32_t room = 0; room < rooms_; ++room) {
    v1::DeleteRoomRequest request;
    request.set_room(room_name(room));
    if (const auto deleted = client_->call<v1::DeleteRoomResponse>(request); !deleted.ok()) {
      fmt::print(stderr, "the rooms {}-* are left behind: {}\n", prefix_, deleted.error().message);
      return;
    }
  }
}

std::string GameServer::room_name(std::uint32_t room) const { return fmt::format("{}-{}", prefix_, room); }

void GameServer::create_room(std::uint32_t room) {
  v1::CreateRoomRequest request;
  request.set_room(room_name(room));
  request.set_request_id(rpc::new_request_id());
  model::NetTable nets;
  for (const NetPlan& plan : workload_.nets) nets.push_back(plan.net);
  rpc::to_proto(nets, *request.mutable_nets()->mutable_nets());
  or_throw(client_->call<v1::CreateRoomResponse>(request));
}

void GameServer::admit(std::uint32_t count) {
  while (tokens_.size() < count) {
    auto player = static_cast<Player>(tokens_.size());
    const std::uint32_t room = workload_.room_of(player);
    if (room == rooms_) create_room(room);
    rooms_ = std::max(rooms_, room + 1);
    v1::BatchAdmitSessionsRequest request;
    request.set_room(room_name(room));
    for (;
         player < count && workload_.room_of(player) == room && request.sessions_size() < kAdmissionsInBatch;
         ++player) {
      const std::uint32_t seat = workload_.seat_of(player);
      v1::Session& session = *request.add_sessions();
      session.set_player(player_name(seat));
      session.set_callsign(fmt::format("Viper {}-{}", seat / 4 + 1, seat % 4 + 1));
      if (!workload_.flies) continue;
      session.set_team(fmt::format("team-{}", team_of(seat)));
      session.set_formation(fmt::format("flight-{}", flight_of(seat)));
      place(*session.mutable_position(), seat, 0);
    }
    const auto response = or_throw(client_->call<v1::BatchAdmitSessionsResponse>(request));
    for (const v1::Admission& admission : response.admissions())
      tokens_.push_back(or_throw(wire::parse_token(admission.token())));
  }
}

void GameServer::fly(std::uint32_t count) {
  flights_ = {};
  if (count == 0 || !workload_.flies) return;
  flights_ = std::jthread(
      [this, count](const std::stop_token& stop) { stream_positions(workload_.room_of(count), stop); });
}

// One message a room, spread over the period, as from a game server for each.
void GameServer::stream_positions(std::uint32_t rooms, const std::stop_token& stop) {
  v1::StreamPositionsRequest request;
  for (std::uint32_t seat = 0; seat < workload_.room_size; ++seat)
    request.add_positions()->set_player(player_name(seat));
  rpc::CallStream stream(*client_, *request.GetDescriptor());
  stream.start();
  const std::jthread reader([&] {
    for (v1::StreamPositionsResponse counts; stream.read(counts);) {
    }
  });
  const Time began = loop::now();
  for (std::uint32_t sent = 0; !stop.stop_requested(); ++sent) {
    const Duration elapsed = kPositionPeriod * sent / rooms;
    std::this_thread::sleep_until(began + elapsed);
    request.set_room(room_name(sent % rooms));
    for (std::uint32_t seat = 0; seat < workload_.room_size; ++seat) {
      place(*request.mutable_positions(static_cast<int>(seat)), seat,
            std::chrono::duration<double>(elapsed).count());
    }
    if (!stream.write(request)) {
      fmt::print(stderr, "wilco-bench: control ended the position stream, so the figures would be wrong\n");
      std::_Exit(1);
    }
  }
  stream.cancel();
}

}  // namespace wilco::bench
