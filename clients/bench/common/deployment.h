#pragma once

#include <deque>

#include "clients/bench/common/process.h"
#include "clients/bench/common/scratch_folder.h"
#include "clients/bench/common/sockets.h"
#include "libs/config/credentials.h"

namespace wilco::bench {

// The wilco-control and wilco-relay that are beside this program, with default settings.
class Deployment {
 public:
  struct Options {
    Site site;
    std::vector<std::string> control_flags;
    std::vector<std::string> relay_flags;  // For the first relay.
  };

  // This, and each call that starts a process, returns when that is ready.
  explicit Deployment(Options options);

  // Each kills it first.
  void restart_control();
  void restart_relay();
  void add_relay(const std::string& name);
  void keep_only_the_newest_relay();
  // As the admin. Throws if it fails.
  void run_wilcoctl(const std::vector<std::string>& arguments) const;

  // `role` is admin or game.
  config::Credentials credentials(const std::string& role) const;
  const Process& control() const { return *control_; }
  // The oldest.
  const Process& relay() const { return relays_.front(); }
  // The sum of the series whose lines begin with `prefix`.
  double relay_metric(const std::string& prefix) const;
  double control_metric(const std::string& prefix) const;

 private:
  struct Ports {
    std::uint16_t service = free_port();
    std::uint16_t metrics = free_port();
  };

  std::vector<std::string> listen_flags(const Ports& ports) const;
  void wait_until_ready(const Process& process, const Ports& ports) const;
  void start_relay(const Ports& ports, const std::vector<std::string>& flags);

  Options options_;
  ScratchFolder folder_;
  Ports control_ports_;
  Ports relay_ports_;  // The first's.
  std::optional<Process> control_;
  std::deque<Process> relays_;
};

}  // namespace wilco::bench
