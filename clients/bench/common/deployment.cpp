#include "clients/bench/common/deployment.h"

#include <sstream>

#include "clients/bench/common/sockets.h"
#include "libs/model/result.h"

namespace wilco::bench {
namespace {

std::vector<std::string> command_line(const char* program, std::vector<std::string> flags,
                                      const std::vector<std::string>& more_flags) {
  flags.insert(flags.begin(), std::filesystem::read_symlink("/proc/self/exe").parent_path() / program);
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  return flags;
}

double sum_of_series(const loop::SocketAddress& server, const std::string& prefix) {
  std::istringstream lines(http_get(server, "/metrics").value_or(""));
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
  relay_.emplace(command_line("wilco-relay",
                              {"--credentials", folder_.path() / "state/relay.yaml", "--listen",
                               address(free_port()), "--metrics-listen", address(relay_metrics_port_)},
                              options_.relay_flags),
                 folder_.path() / "relay.log", options_.site);
  relay_->wait_until([&] { return is_ready(relay_metrics_port_); });
}

void Deployment::restart_control() {
  control_.emplace(command_line("wilco-control",
                                {"--state-dir", folder_.path() / "state", "--listen", address(control_port_),
                                 "--metrics-listen", address(control_metrics_port_)},
                                options_.control_flags),
                   folder_.path() / "control.log", options_.site);
  control_->wait_until([&] { return is_ready(control_metrics_port_); });
}

bool Deployment::is_ready(std::uint16_t metrics_port) const {
  return http_get(options_.site.address(metrics_port), "/readyz").has_value();
}

config::Credentials Deployment::credentials(const std::string& role) const {
  return or_throw(config::load_credentials(folder_.path() / "state" / (role + ".yaml")));
}

double Deployment::relay_metric(const std::string& prefix) const {
  return sum_of_series(options_.site.address(relay_metrics_port_), prefix);
}
double Deployment::control_metric(const std::string& prefix) const {
  return sum_of_series(options_.site.address(control_metrics_port_), prefix);
}

}  // namespace wilco::bench
