#pragma once

#include <deque>

#include "clients/bench/common/process.h"
#include "clients/bench/common/scratch_folder.h"
#include "clients/bench/fanout/mumble_player.h"

namespace wilco::bench {

// A real Mumble server. One room is its root channel; several are voice targets.
class MumbleSide final : public Side {
 public:
  MumbleSide(const Workload& workload, const Site& site);

  void resize(std::uint32_t players) override;
  void begin(Player talker, std::size_t net, Time now) override;
  void send(Player talker, Bytes payload, bool last, Time /*now*/) override {
    players_[talker].send(payload, last);
  }
  void serve(Player player, Ears& ears) override { players_[player].serve(ears); }

  std::optional<Duration> cpu_time() const override { return server_->cpu_time(); }
  std::optional<std::size_t> grown_bytes() const override {
    return server_->resident_bytes() - bytes_at_start_;
  }
  std::uint32_t players() const override { return static_cast<std::uint32_t>(players_.size()); }

 private:
  void set_targets(Player talker);
  void discard_control_messages() const;
  void wait_for_calm();

  const Workload& workload_;
  Site site_;
  ScratchFolder folder_;
  std::uint16_t port_;
  std::size_t bytes_at_start_ = 0;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls_;
  std::deque<MumblePlayer> players_;
  std::optional<Process>
      server_;  // Goes first, so that it does not tell each player of each other's leaving.
};

}  // namespace wilco::bench
