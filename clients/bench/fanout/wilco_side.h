#pragma once

#include <deque>

#include "clients/bench/common/deployment.h"
#include "clients/bench/fanout/game_server.h"
#include "clients/bench/fanout/wilco_player.h"

namespace wilco::bench {

class WilcoSide final : public Side {
 public:
  // Starts control and a relay.
  WilcoSide(const Workload& workload, const Deployment::Options& options);
  // Uses a deployment that is running.
  WilcoSide(const Workload& workload, config::Credentials credentials);

  void resize(std::uint32_t players) override;
  // Admits them and lets them all begin to join, without waiting.
  void start_joining(std::uint32_t players);
  void set_talking(std::uint32_t players) override { game_.fly(players); }

  std::optional<Time> frame_boundary_hint(Player talker, Time now) override {
    return players_[talker].link().frame_boundary_hint(now);
  }
  void begin(Player talker, std::size_t net, Time now) override;
  void send(Player talker, Bytes payload, bool last, Time now) override {
    players_[talker].link().send_frame(payload, now, last);
  }
  void serve(Player player, Ears& ears) override { players_[player].serve(ears); }

  std::optional<Duration> cpu_time() const override;
  std::optional<std::size_t> grown_bytes() const override;
  std::uint32_t players() const override { return static_cast<std::uint32_t>(players_.size()); }

  std::uint32_t connected_players();
  // Connections made, the first ones included.
  std::uint64_t connections() const;
  Deployment& deployment() { return deployment_.value(); }
  WilcoPlayer& player(Player number) { return players_[number]; }
  GameServer& game() { return game_; }

 private:
  const Workload& workload_;
  Site site_;
  std::optional<Deployment> deployment_;
  std::size_t bytes_at_start_ = deployment_ ? deployment_->relay().resident_bytes() : 0;
  GameServer game_;
  std::deque<WilcoPlayer> players_;
};

}  // namespace wilco::bench
