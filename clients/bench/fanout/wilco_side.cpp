#include "clients/bench/fanout/wilco_side.h"

#include <algorithm>

#include "clients/bench/fanout/traffic.h"

namespace wilco::bench {
namespace {

// Players come in waves, as a process has only so many sockets, and each opens several while it searches.
constexpr std::uint32_t kJoinersInWave = 500;

}  // namespace

WilcoSide::WilcoSide(const Workload& workload, const Deployment::Options& options)
    : workload_(workload),
      site_(options.site),
      deployment_(options),
      game_(deployment_->credentials("game"), workload) {}

WilcoSide::WilcoSide(const Workload& workload, config::Credentials credentials)
    : workload_(workload), game_(std::move(credentials), workload) {}

void WilcoSide::resize(std::uint32_t players) {
  while (players_.size() > players) {
    players_.back().link().leave(loop::now());
    players_.pop_back();
    game_.forget_from(this->players());
  }
  do {
    start_joining(std::min(players, this->players() + kJoinersInWave));
    idle_until(*this, [&] { return connected_players() == players_.size(); });
  } while (players_.size() < players);
}

void WilcoSide::start_joining(std::uint32_t players) {
  game_.admit(players);
  for (Player player = this->players(); player < players; ++player)
    players_.emplace_back(player, game_.token(player), site_);
}

void WilcoSide::begin(Player talker, std::size_t net, Time now) {
  players_[talker].link().begin_transmission(model::net_key(workload_.nets[net].net.id), {}, now);
}

std::optional<Duration> WilcoSide::cpu_time() const {
  if (!deployment_) return std::nullopt;
  return deployment_->relay().cpu_time() + deployment_->control().cpu_time();
}

std::optional<std::size_t> WilcoSide::grown_bytes() const {
  if (!deployment_) return std::nullopt;
  return deployment_->relay().resident_bytes() - bytes_at_start_;
}

std::uint32_t WilcoSide::connected_players() {
  return static_cast<std::uint32_t>(
      std::ranges::count_if(players_, [](WilcoPlayer& player) { return player.link().connected(); }));
}

std::uint64_t WilcoSide::connections() const {
  std::uint64_t total = 0;
  for (const WilcoPlayer& player : players_) total += static_cast<std::uint64_t>(player.connections());
  return total;
}

}  // namespace wilco::bench
