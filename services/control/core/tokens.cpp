#include "services/control/core/tokens.h"

#include "libs/wire/token.h"

namespace wilco::control {
namespace {

std::vector<model::Address> addresses_in(std::string_view token_relays) {
  std::vector<model::Address> addresses;
  while (!token_relays.empty()) {
    const std::string_view text = token_relays.substr(0, token_relays.find(' '));
    if (auto address = model::parse_address(text); address.ok()) addresses.push_back(*std::move(address));
    token_relays.remove_prefix(std::min(token_relays.size(), text.size() + 1));
  }
  return addresses;
}

void renew(World& world, Room& room, SessionRecord record) {
  auto relays = token_relays_for(world, room);
  if (!relays.ok() || *relays == record.token_relays) return;
  record.token_relays = *std::move(relays);
  room.tokens_renewed_at = world.clock.now;
  world.emit({.kind = Event::Kind::kTokenRenewed, .room = record.room, .player = record.session.player});
  world.state.put(std::move(record));
}

}  // namespace

void TokenRenewal::run(World& world) {
  constexpr std::size_t kSessionsPerCall = 5000;
  ByName<bool> is_usable;  // By token_relays, which most sessions of a room share.
  auto& rooms = world.state.rooms;
  auto at = rooms.lower_bound(next_room_);
  for (std::size_t seen = 0; at != rooms.end() && seen < kSessionsPerCall; ++at) {
    Room& room = at->second;
    seen += room.sessions.size() + 1;
    if (room.connected == room.sessions.size()) continue;
    for (const auto& [player, record] : room.sessions) {
      if (record.presence.connected) continue;
      const auto [known, is_new] = is_usable.try_emplace(record.token_relays);
      if (is_new) known->second = world.fleet.leads_to_live_relay(addresses_in(record.token_relays));
      if (!known->second) renew(world, room, record);
    }
  }
  next_room_ = at != rooms.end() ? at->first : "";
}

Result<std::string> token_relays_for(World& world, const Room& room) {
  world.fleet.open(room.record.name, room.record.region);
  std::string relays;
  for (const model::Address& address : world.fleet.token_addresses(room.record.name))
    relays += (relays.empty() ? "" : " ") + model::to_string(address);
  if (relays.empty()) {
    return Error{ErrorCode::kUnavailable,
                 "no relay has registered, so a token would lead nowhere; start wilco-relay"};
  }
  return relays;
}

std::string token_of(const State& state, const SessionRecord& record) {
  return wire::format_token(wire::make_token(state.secrets.at(record.secret_id), record.room,
                                             record.session.id, record.issued,
                                             addresses_in(record.token_relays)));
}

}  // namespace wilco::control
