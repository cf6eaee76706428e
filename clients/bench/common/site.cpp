#include "clients/bench/common/site.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>

#include "clients/bench/common/process.h"

namespace wilco::bench {
namespace {

// All in the range that is set aside for benchmarks. To the servers, the players are behind a gateway.
constexpr const char* kServersHost = "198.18.0.1";
constexpr const char* kGateway = "198.18.0.2";
constexpr const char* kPlayersRange = "198.19.0.0/16";

// Its descriptor stays open, and so it stays, until the program ends.
int enter_new_network() {
  if (unshare(CLONE_NEWNET) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a network namespace without root");
  return open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
}

// As sysfs writes a set of CPUs.
std::string mask_of(int cpu) {
  std::string mask = fmt::format("{:x}", 1U << cpu % 32);
  for (int word = 0; word < cpu / 32; ++word) mask += ",00000000";
  return mask;
}

}  // namespace

std::optional<loop::SocketAddress> Site::address_of_player(std::uint32_t number) const {
  if (!network) return std::nullopt;
  return loop::parse_literal({fmt::format("198.19.{}.{}", number / 250 % 250, 1 + number % 250), 0});
}

Site across_a_veth(int players_cpu, int servers_cpu) {
  Site site{servers_cpu, enter_new_network(), kServersHost, "servers"};
  enter_new_network();
  run_script(fmt::format(R"(
      ip link add players numrxqueues 1 numtxqueues 1 type veth \
        peer servers numrxqueues 8 numtxqueues 8 netns /proc/{}/fd/{}
      ip address add {}/24 dev players
      ip link set players up
      ip link set lo up
      ip route add local {} dev lo
      unshare --mount sh -ec 'mount -t sysfs sysfs /sys; echo {} > /sys/class/net/players/queues/rx-0/rps_cpus')",
                         getpid(), *site.network, kGateway, kPlayersRange, mask_of(players_cpu)),
             {});
  run_script(fmt::format(R"(
      ip address add {}/24 dev servers
      ip link set servers up
      ip link set lo up
      ip route add default via {})",
                         kServersHost, kGateway),
             site);
  return site;
}

}  // namespace wilco::bench
