#pragma once

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>

#include "services/relay/routing/router.h"

namespace wilco::routing {

using Names = std::multiset<std::string>;

// A Router addressed by player id, in which everyone is listening. It knows who hears whom from events alone.
class TestRoom final : RoutingEvents {
 public:
  void set_nets(const model::NetTable& nets) {
    router.roster().set_nets(catalogs_.for_copy_of(nets));
    router.settle(now);
  }
  void put(model::Session session) {
    std::ranges::copy(session.player, session.id.bytes.begin());
    session.has_position = session.coordinates.has_value();
    router.listen(router.roster().put(session, now).index, {});
    router.settle(now);
  }
  void put(const model::Formation& formation) {
    router.roster().formations().put(formation);
    router.settle(now);
  }
  void remove(const std::string& player) {
    const MemberIndex index = member(player).index;
    for (auto& [talker, listeners] : listeners_) listeners.erase(index);
    router.remove({index}, now);
    router.settle(now);
  }
  const Member& member(const std::string& player) const { return *router.roster().find_player(player); }

  model::Floor key(const std::string& player, std::string_view net) {
    release(player);
    router.request_floor(member(player).index, {.intent = {model::net_key(net)}}, now);
    return floor(player);
  }
  void release(const std::string& player) { router.release_floor(member(player).index, now); }
  model::Floor floor(const std::string& player) const { return member(player).transmission->floor; }

  // Who gets the player's next frame.
  Names speak(const std::string& player) {
    router.update_audience(member(player).index, now);
    Names names;
    for (const MemberIndex listener : listeners_[member(player).index])
      names.insert(router.roster().at(listener).session.player);
    return names;
  }

  Time now{std::chrono::hours(1)};
  Router router{*this, std::pmr::new_delete_resource()};
  int hearings_ended = 0;

 private:
  void on_hearing_started(MemberIndex talker, MemberIndex listener) override {
    EXPECT_TRUE(listeners_[talker].insert(listener).second);
  }
  void on_hearing_ended(MemberIndex talker, MemberIndex listener, Time /*now*/) override {
    EXPECT_EQ(listeners_[talker].erase(listener), 1);
    ++hearings_ended;
  }
  void on_air_changed(MemberIndex talker, bool /*on_air*/, Time /*now*/) override {
    listeners_.erase(talker);
  }

  NetCatalogCache catalogs_;
  std::map<MemberIndex, std::set<MemberIndex>> listeners_;
};

}  // namespace wilco::routing
