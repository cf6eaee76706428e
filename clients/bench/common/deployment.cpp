#include "clients/bench/common/deployment.h"

#include <sstream>

#include "libs/model/result.h"

namespace wilco::bench {
namespace {

std::vector<std::string> command_line(const char* program,
                                      std::initializer_list<std::vector<std::string>> parts) {
  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe").parent_path() / program};
  for (const auto& part : parts) command.insert(command.end(), part.begin(), part.end());
  return command;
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

Deployment::Deployment(Options options) : options_(std::move(options)) {
  restart_control();
  restart_relay();
}

std::vector<std::string> Deployment::listen_flags(const Ports& ports) const {
  return {"--listen", model::to_string({options_.site.host, ports.service}), "--metrics-listen",
          model::to_string({options_.site.host, ports.metrics})};
}

void Deployment::wait_until_ready(const Process& process, const Ports& ports) const {
  process.wait_until([&] { return http_get(options_.site.address(ports.metrics), "/readyz").has_value(); });
}

void Deployment::restart_control() {
  control_.emplace(command_line("wilco-control", {{"--state-dir", folder_.path() / "state"},
                                                  listen_flags(control_ports_),
                                                  options_.control_flags}),
                   folder_.path() / "control.log", options_.site);
  wait_until_ready(*control_, control_ports_);
}

void Deployment::start_relay(const Ports& ports, const std::vector<std::string>& flags) {
  relays_.emplace_back(
      command_line("wilco-relay",
                   {{"--credentials", folder_.path() / "state/relay.yaml"}, listen_flags(ports), flags}),
      folder_.path() / "relay.log", options_.site);
  wait_until_ready(relays_.back(), ports);
}

void Deployment::restart_relay() {
  relays_.clear();
  start_relay(relay_ports_, options_.relay_flags);
}

void Deployment::add_relay(const std::string& name) { start_relay(Ports(), {"--name", name}); }

void Deployment::keep_only_the_newest_relay() {
  while (relays_.size() > 1) relays_.pop_front();
}

void Deployment::run_wilcoctl(const std::vector<std::string>& arguments) const {
  Process(command_line("wilcoctl", {{"--credentials", folder_.path() / "state/admin.yaml"}, arguments}),
          folder_.path() / "wilcoctl.log", options_.site)
      .wait_for_success();
}

config::Credentials Deployment::credentials(const std::string& role) const {
  return or_throw(config::load_credentials(folder_.path() / "state" / (role + ".yaml")));
}

double Deployment::relay_metric(const std::string& prefix) const {
  return sum_of_series(options_.site.address(relay_ports_.metrics), prefix);
}
double Deployment::control_metric(const std::string& prefix) const {
  return sum_of_series(options_.site.address(control_ports_.metrics), prefix);
}

}  // namespace wilco::bench
