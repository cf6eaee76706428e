#include "services/relay/app/options.h"

#include <fmt/core.h>
#include <net/if.h>
#include <uv.h>

#include "libs/config/flags.h"
#include "libs/loop/resolver.h"
#include "libs/model/text.h"

namespace wilco::relay {
namespace {

const CLI::Validator kIsId(
    [](const std::string& text) {
      const Status status = model::validate_id("the value", text);
      return status.ok() ? std::string() : status.error().message;
    },
    "");

// The first address of each family that the wildcard covers, off the loopback and not link-local.
std::vector<std::string> own_hosts(bool with_v6) {
  uv_interface_address_t* interfaces = nullptr;
  int count = 0;
  loop::check(uv_interface_addresses(&interfaces, &count), "listing network interfaces");
  std::map<int, std::string> by_family;
  for (const uv_interface_address_t& interface : std::span(interfaces, static_cast<std::size_t>(count))) {
    const sockaddr_in6& address = interface.address.address6;
    const bool is_v6 = address.sin6_family == AF_INET6;
    if (interface.is_internal != 0 || (is_v6 && (!with_v6 || IN6_IS_ADDR_LINKLOCAL(&address.sin6_addr))))
      continue;
    loop::SocketAddress stored{};
    std::memcpy(&stored, &address, sizeof address);
    by_family.try_emplace(address.sin6_family, loop::to_address(stored).host);
  }
  uv_free_interface_addresses(interfaces, count);
  std::vector<std::string> hosts;
  hosts.reserve(by_family.size());
  for (auto& [family, host] : by_family) hosts.push_back(std::move(host));
  return hosts;
}

}  // namespace

std::optional<int> parse_options(int argc, const char* const* argv, RelayOptions& options) {
  CLI::App app("Wilco's relay: carries voice between the players of the rooms that control gives it.",
               "wilco-relay");
  int max_hold_ms = 10;
  std::optional<int> drain_timeout_s;
  app.add_option("--credentials", options.credentials, "relay.yaml, from control's state folder")->required();
  config::add_address(app, "--listen", options.listen,
                      "Where players connect, by UDP and TCP. Worker i uses PORT+i");
  config::add_addresses(app, "--advertise", options.advertise,
                        "The address that players are given for worker 0, if not that of --listen");
  config::add_address(app, "--entry-listen", options.entry_listen,
                      "A port for a load balancer: it only sends players on to their room's own address");
  config::add_address(app, "--metrics-listen", options.metrics_listen,
                      "Serves /metrics, /healthz and /readyz");
  app.add_option("--workers", options.workers, "Threads that carry voice; at most one a core")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  app.add_option("--name", options.settings.name, "Unique in the fleet [default: the advertised address]")
      ->check(kIsId);
  app.add_option("--region", options.region, "Rooms that ask for this region come here first")->check(kIsId);
  app.add_option("--xdp", options.xdp_interface,
                 "Send voice on this interface by AF_XDP: cheaper, but past the host's firewall")
      ->type_name("INTERFACE");
  app.add_option("--max-hold-ms", max_hold_ms,
                 "The longest that a frame waits to share a datagram; 0 is never")
      ->check(CLI::Range(0, 20))
      ->capture_default_str();
  app.add_option("--frame-rate-limit", options.settings.frame_rate_limit,
                 "Frames a second that a session may send")
      ->check(CLI::Range(1, 200))
      ->capture_default_str();
  app.add_option("--drain-timeout-s", drain_timeout_s,
                 "How long, after SIGTERM, to wait for rooms to move away [default: 600 while another relay "
                 "is up, else 30]")
      ->check(CLI::Range(0, 86400));
  config::add_log_flags(app, options.log.level, options.log.format);
  const auto exit_code = config::parse_service_flags(app, argc, argv);
  options.settings.max_hold = std::chrono::milliseconds(max_hold_ms);
  if (drain_timeout_s) options.drain_timeout = std::chrono::seconds(*drain_timeout_s);
  return exit_code;
}

Result<std::vector<model::Address>> advertised_addresses(const RelayOptions& options, std::uint32_t index,
                                                         const model::Address& bound) {
  std::vector<model::Address> addresses;
  for (const model::Address& address : options.advertise) {
    if (address.is_wildcard() || address.port == 0 || address.port + index > UINT16_MAX) {
      return invalid_argument(
          fmt::format("--advertise {}: give a host that is not a wildcard, and a port from 1 to {}",
                      to_string(address), UINT16_MAX + 1 - options.workers));
    }
    addresses.push_back({address.host, static_cast<std::uint16_t>(address.port + index)});
  }
  if (!addresses.empty()) return addresses;
  if (!bound.is_wildcard()) return std::vector<model::Address>{{options.listen.host, bound.port}};

  for (std::string& host : own_hosts(bound.host == "::")) addresses.push_back({std::move(host), bound.port});
  if (addresses.empty()) addresses.push_back({"127.0.0.1", bound.port});
  return addresses;
}

}  // namespace wilco::relay
