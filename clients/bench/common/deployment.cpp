#include "clients/bench/common/deployment.h"

#include <sstream>

#include "clients/bench/common/loopback.h"
#include "libs/model/result.h"

namespace wilco::bench {
namespace {

std::string on_loopback(std::uint16_t port) { return model::to_string({"127.0.0.1", port}); }

std::vector<std::string> command_line(const char* program, std::vector<std::string> flags,
                                      const std::vector<std::string>& more_flags) {
  flags.insert(flags.begin(), std::filesystem::read_symlink("/proc/self/exe").parent_path() / program);
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  return flags;
}

double sum_of_series(std::uint16_t port, const std::string& prefix) {
  std::istringstream lines(http_get(port, "/metrics").value_or(""));
  std::optional<double> sum;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(prefix)) sum = sum.value_or(0) + std::stod(line.substr(line.rfind(' ')));
  }
  if (!sum) throw std::runtime_error("there is no metric " + prefix);
  return *sum;
}

}  // namespace

Deployment::Deployment(Options options)
    : options_(std::move(options)),
      control_port_(free_port()),
      control_metrics_port_(free_port()),
      relay_metrics_port_(free_port()) {
  restart_control();
  relay_.emplace(
      command_line("wilco-relay",
                   {"--credentials", folder_.path() / "state/relay.yaml", "--listen",
                    on_loopback(free_port()), "--metrics-listen", on_loopback(relay_metrics_port_)},
                   options_.relay_flags),
      folder_.path() / "relay.log", options_.cpu);
  relay_->wait_until([&] { return http_get(relay_metrics_port_, "/readyz").has_value(); });
}

void Deployment::restart_control() {
  control_.emplace(
      command_line("wilco-control",
                   {"--state-dir", folder_.path() / "state", "--listen", on_loopback(control_port_),
                    "--metrics-listen", on_loopback(control_metrics_port_)},
                   options_.control_flags),
      folder_.path() / "control.log", options_.cpu);
  control_->wait_until([&] { return http_get(control_metrics_port_, "/readyz").has_value(); });
}

config::Credentials Deployment::credentials(const std::string& role) const {
  return or_throw(config::load_credentials(folder_.path() / "state" / (role + ".yaml")));
}

double Deployment::relay_metric(const std::string& prefix) const {
  return sum_of_series(relay_metrics_port_, prefix);
}
double Deployment::control_metric(const std::string& prefix) const {
  return sum_of_series(control_metrics_port_, prefix);
}

}  // namespace wilco::bench
