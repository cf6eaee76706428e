#pragma once

#include "clients/bench/common/process.h"
#include "libs/config/credentials.h"

namespace wilco::bench {

// The wilco-control and wilco-relay that are beside this program, with default settings.
class Deployment {
 public:
  struct Options {
    Site site;
    std::vector<std::string> control_flags;
    std::vector<std::string> relay_flags;
  };

  // Returns when both are ready.
  explicit Deployment(Options options);

  // Kills it, and returns when it is ready again.
  void restart_control();

  // `role` is admin or game.
  config::Credentials credentials(const std::string& role) const;
  const Process& control() const { return *control_; }
  const Process& relay() const { return *relay_; }
  // The sum of the series whose lines begin with `prefix`.
  double relay_metric(const std::string& prefix) const;
  double control_metric(const std::string& prefix) const;

 private:
  std::string address(std::uint16_t port) const { return model::to_string({options_.site.host, port}); }
  bool is_ready(std::uint16_t metrics_port) const;

  Options options_;
  ScratchFolder folder_;
  std::uint16_t control_port_;
  std::uint16_t control_metrics_port_;
  std::uint16_t relay_metrics_port_;
  std::optional<Process> control_;
  std::optional<Process> relay_;
};

}  // namespace wilco::bench
