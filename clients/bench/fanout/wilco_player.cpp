#include "clients/bench/fanout/wilco_player.h"

#include <algorithm>
#include <map>

#include "libs/model/result.h"

namespace wilco::bench {
namespace {

const std::vector<loop::SocketAddress>& resolve_once(const model::Address& address) {
  static std::map<model::Address, std::vector<loop::SocketAddress>> known;
  auto& found = known[address];
  if (found.empty()) found = or_throw(loop::resolve_now(address));
  return found;
}

}  // namespace

WilcoPlayer::WilcoPlayer(Player number, wire::Token token, const Site& site)
    : number_(number), site_(site), link_(std::move(token), *this, *this, crypto::system_random()) {}

void WilcoPlayer::serve(Ears& ears) {
  ears_ = &ears;
  for (const Path& path : paths_) {
    path.socket->drain([&](Bytes datagram, Time arrived_at) {
      ears.on_datagram(datagram.size(), arrived_at);
      link_.on_datagram(path.id, datagram, arrived_at);
    });
  }
  if (const Time now = loop::now(); link_.next_deadline() <= now) link_.poll(now);
  if (!failure_.empty()) throw std::runtime_error("a player was disconnected: " + failure_);

  for (const link::Route& route : std::exchange(to_open_, {})) {
    for (const loop::SocketAddress& peer : resolve_once(route.address)) {
      auto socket = PlayerSocket::open(peer, site_.address_of_player(number_));
      if (!socket) continue;
      paths_.push_back({link::PathId{++paths_opened_}, std::move(socket)});
      link_.on_path(route, paths_.back().id, loop::now());
    }
  }
  std::erase_if(paths_, [](const Path& path) { return path.is_closed; });
}

void WilcoPlayer::open(const link::Route& route) {
  if (route.carrier == link::Carrier::kUdp) to_open_.push_back(route);
}

void WilcoPlayer::send(link::PathId path, Bytes datagram) {
  if (tap) tap(datagram);

  std::ranges::find(paths_, path, &Path::id)->socket->send(datagram);
}

void WilcoPlayer::close(link::PathId path) { std::ranges::find(paths_, path, &Path::id)->is_closed = true; }

void WilcoPlayer::on_closed(model::CloseReason reason, std::string_view message) {
  if (reason != model::CloseReason::kLeft) failure_ = message;
}

}  // namespace wilco::bench
