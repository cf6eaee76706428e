#include "clients/bench/fanout/mumble_side.h"

#include <fmt/core.h>
#include <pwd.h>

#include <fstream>

#include "clients/bench/fanout/traffic.h"

namespace wilco::bench {
namespace {

std::string find_mumble_server() {
  // Debian 12's name, and Debian 13's.
  for (const char* path : {"/usr/sbin/murmurd", "/usr/bin/mumble-server"}) {
    if (std::filesystem::exists(path)) return path;
  }
  throw std::runtime_error("Mumble's server is not installed; scripts/install bench installs it");
}

}  // namespace

MumbleSide::MumbleSide(const Workload& workload, const Site& site)
    : workload_(workload),
      site_(site),
      port_(free_port()),
      tls_(SSL_CTX_new(TLS_client_method()), SSL_CTX_free) {
  const std::filesystem::path& folder = folder_.path();
  std::ofstream(folder / "mumble.ini") << fmt::format(
      "host={}\nport={}\nusers=20000\nbandwidth=558000\nautobanAttempts=0\ntimeout=3600\n"
      "bonjour=False\nlogdays=-1\ndatabase={}\nlogfile={}\n",
      site.host, port_, (folder / "mumble.sqlite").string(), (folder / "mumble.log").string());
  // Started by root, it becomes this user.
  const passwd* user = getpwnam("mumble-server");
  if (geteuid() == 0 && user != nullptr && chown(folder.c_str(), user->pw_uid, user->pw_gid) != 0) {
    throw std::system_error(errno, std::generic_category(), folder);
  }
  server_.emplace(std::vector<std::string>{find_mumble_server(), "-fg", "-ini", folder / "mumble.ini"},
                  folder / "output.log", site);
  server_->wait_until([&] { return connect_to(site.address(port_), SOCK_STREAM).has_value(); });
  bytes_at_start_ = server_->resident_bytes();
}

void MumbleSide::resize(std::uint32_t players) {
  // Each coming and going is told to every user, which takes minutes when there are thousands.
  if (players == players_.size() || (players < players_.size() && !workload_.is_one_room())) return;
  fmt::print(stderr, "  bringing Mumble to {} players\n", players);
  while (players_.size() > players) players_.pop_back();
  wait_for_calm();
  const Player first_new = this->players();
  for (Player player = first_new; player < players; ++player) {
    players_.emplace_back(player, tls_.get(), site_.address(port_), site_.address_of_player(player));
    if (player % 256 == 0) discard_control_messages();
  }
  for (Player player = first_new; player < players && !workload_.is_one_room(); ++player) set_targets(player);
  idle_until(*this, [&] { return std::ranges::all_of(players_, &MumblePlayer::has_udp); });
  wait_for_calm();
  fmt::print(stderr, "  Mumble is ready\n");
}

void MumbleSide::set_targets(Player talker) {
  const Player first = talker - workload_.seat_of(talker);
  for (std::size_t net = 0; net < workload_.nets.size(); ++net) {
    std::vector<std::uint32_t> sessions;
    for (Player listener = first; listener < first + workload_.room_size; ++listener) {
      if (workload_.hears(listener, talker, net)) sessions.push_back(players_[listener].session());
    }
    players_[talker].set_target(static_cast<std::uint8_t>(net + 1), sessions);
  }
}

void MumbleSide::begin(Player talker, std::size_t net, Time /*now*/) {
  players_[talker].target = workload_.is_one_room() ? 0 : static_cast<std::uint8_t>(net + 1);
}

void MumbleSide::discard_control_messages() const {
  for (const MumblePlayer& player : players_) player.discard_control_messages();
}

// It tells every user of every arrival, which is no part of what is measured.
void MumbleSide::wait_for_calm() {
  Duration before{};
  do {
    before = server_->cpu_time();
    discard_control_messages();
    idle_for(*this, std::chrono::milliseconds(200));
  } while (server_->cpu_time() - before > std::chrono::milliseconds(10));
}

}  // namespace wilco::bench
