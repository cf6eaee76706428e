#pragma once

#include <map>
#include <set>
#include <string>

#include "services/relay/routing/room.h"

namespace wilco::routing {

using Names = std::multiset<std::string>;

// A Room addressed by player id, in which everyone is listening.
class TestRoom final : Room::Observer {
 public:
  void set_nets(model::NetTable nets) {
    room.roster().set_nets(std::move(nets));
    room.settle(now);
  }
  void put(model::Session session) {
    std::ranges::copy(session.player, session.id.bytes.begin());
    session.has_position = session.coordinates.has_value();
    room.listen(room.roster().put(std::move(session), now), {});
    room.settle(now);
  }
  void put(const model::Formation& formation) {
    room.roster().formations().put(formation);
    room.settle(now);
  }
  Member& member(const std::string& player) { return *room.roster().find_player(player); }

  model::Floor key(const std::string& player, std::string_view net) {
    return room.key(member(player), model::TransmissionId{++presses_}, model::net_key(net), false, now).floor;
  }
  void release(const std::string& player) { room.release(*member(player).latest, now); }
  model::Floor floor(const std::string& player) { return member(player).latest->floor; }

  // Who gets the player's next frame.
  Names speak(const std::string& player) {
    Names names;
    Transmission& transmission = *member(player).latest;
    transmission.heard_at = now;
    room.for_each_listener(
        transmission, now, [](Member&) {},
        [&](Member& listener, Hearing&) { names.insert(listener.session.player); });
    return names;
  }

  Time now{std::chrono::hours(1)};
  Room room{*this, std::pmr::new_delete_resource()};
  int hearings_ended = 0;
  int on_air = 0;

 private:
  void on_hearing_ended(Member& /*listener*/, const Hearing& /*hearing*/, Time /*now*/) override {
    ++hearings_ended;
  }
  void on_air_changed(const Transmission& /*transmission*/, bool is_on_air) override {
    on_air += is_on_air ? 1 : -1;
  }

  std::uint32_t presses_ = 0;
};

}  // namespace wilco::routing
