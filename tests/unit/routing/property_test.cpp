#include <gtest/gtest.h>

#include "tests/support/brute_force.h"
#include "tests/support/seeded_random.h"
#include "tests/unit/routing/test_room.h"

namespace wilco::routing {
namespace {

// Makes the same random changes to a Router and to the model, while people talk.
class History {
 public:
  History(std::uint64_t seed, std::uint32_t max_talkers) : random_(seed), max_talkers_(max_talkers) {
    for (int i = 0; i < 12; ++i) change_net();
  }

  void step() {
    change();
    // A talker means the first team and kind of net that there is from key-down on.
    for (const auto& [player, net] : talking_) {
      if (!model_.nets.contains(net)) continue;
      auto& [team, kind] = intents_[player];
      if (team.empty()) team = model_.sessions.at(player).team;
      if (!kind) kind = model_.nets.at(net).kind;
    }
  }

  void change() {
    const std::string player = name("p", 12);
    const std::size_t choice = random_.below(20);
    if (choice < 8 || !model_.sessions.contains(player)) return change_session(player);
    if (choice < 10) return change_formation();
    if (choice < 11) return change_net();
    if (choice < 12) return remove(player);
    if (choice < 14) return move(player);
    if (choice < 15 && talking_.erase(player) > 0) return test_.release(player);
    test_.key(player, talking_[player] = name("n", 6));
    intents_[player] = {};
  }

  // With no cap, the room must do exactly as the model does.
  void expect_exact() {
    for (const auto& [player, net] : talking_) {
      ASSERT_EQ(test_.floor(player), permission(player, net)) << player << " on " << net;
      const Names got = test_.speak(player);
      ASSERT_EQ(got, expected(player, net)) << player << " on " << net;
      deliveries += got.size();
    }
  }

  // With one, it must stay inside the model's audiences, and fill each one's slots without passing them.
  void expect_capped() {
    std::map<std::pair<std::string, std::string>, std::uint32_t> wanted;      // By net and audience.
    std::map<std::pair<std::string, std::string>, std::uint32_t> in_earshot;  // By net and listener.
    for (const auto& [player, net] : talking_) {
      const Names got = test_.speak(player);
      ASSERT_TRUE(std::ranges::includes(expected(player, net), got)) << player << " on " << net;
      deliveries += got.size();
      if (permission(player, net) != model::Floor::kGranted) continue;
      if (model_.nets.at(net).kind == model::NetKind::kProximity) {
        for (const std::string& listener : expected(player, net)) ++in_earshot[{net, listener}];
      } else {
        for (const std::string& key : model_.audiences(model_.sessions.at(player), model_.nets.at(net)))
          ++wanted[{net, key}];
      }
    }
    std::map<std::string, std::ptrdiff_t> unheld;
    for (const auto& [key, count] : wanted) unheld[key.first] += std::min(count, max_talkers_);
    for (const auto& [player, net] : talking_) {
      if (unheld.contains(net))
        unheld[net] -= std::ranges::count(test_.member(player).transmission->claims, true, &Claim::held);
    }
    for (const auto& [net, count] : unheld) ASSERT_EQ(count, 0) << net;

    for (const auto& [player, net] : talking_) test_.speak(player);
    for (const auto& [key, count] : in_earshot) {
      const Member& listener = test_.member(key.second);
      const auto heard = std::ranges::count_if(
          listener.hearing,
          [net = model::net_key(key.first)](const Transmission* heard) { return heard->net_key == net; });
      ASSERT_EQ(heard, listener.session.monitor ? count : std::min(count, max_talkers_));
    }
  }

  std::size_t deliveries = 0;

 private:
  std::string name(const char* prefix, std::size_t count) {
    return prefix + std::to_string(random_.below(count));
  }
  std::string maybe(const std::string& text) { return random_.chance(0.75) ? text : ""; }
  // Whole hundreds, so that some fall exactly on the edge of a range.
  model::Vec3 position() {
    const auto coordinate = [&] { return 100 * (static_cast<double>(random_.below(9)) - 4); };
    return {coordinate(), coordinate(), coordinate()};
  }

  bool is_as_meant(const std::string& player, const std::string& net) const {
    using enum model::NetKind;
    const auto& [team, kind] = intents_.at(player);
    if (!model_.nets.contains(net) || kind == kGlobal || kind == kAtc) return true;
    return kind == model_.nets.at(net).kind &&
           (kind == kProximity || team == model_.sessions.at(player).team);
  }

  model::Floor permission(const std::string& player, const std::string& net) const {
    const model::Floor floor = model_.permission(player, net);
    return floor == model::Floor::kMuted || is_as_meant(player, net) ? floor : model::Floor::kNotMember;
  }

  Names expected(const std::string& player, const std::string& net) const {
    Names names;
    if (!is_as_meant(player, net)) return names;
    for (const auto& [id, listener] : model_.sessions) {
      if (model_.hears(listener, player, net)) names.insert(id);
    }
    return names;
  }

  void change_session(const std::string& player) {
    model::Session& session = model_.sessions[player];
    session = {.player = player, .team = maybe(name("t", 3)), .formation = maybe(name("f", 7))};
    if (random_.chance(0.8)) session.coordinates = position();
    if (random_.chance(0.15)) session.transmit_nets = {name("n", 6), name("n", 6)};
    if (random_.chance(0.15)) session.blocked_players = {name("p", 12), name("p", 12)};
    if (random_.chance(0.1)) session.muted_for = model::kUntilLifted;
    session.priority = static_cast<std::int32_t>(random_.below(2));
    session.monitor = random_.chance(0.05);
    test_.put(session);
  }

  void change_formation() {
    const std::string id = name("f", 7);
    if (random_.chance(0.2)) {
      model_.formations.erase(id);
      test_.router.roster().formations().remove(id);
      return test_.router.settle(test_.now);
    }
    const auto level = static_cast<model::FormationLevel>(random_.below(3));
    test_.put(model_.formations[id] = {id, level, maybe(name("f", 7)), maybe(name("p", 14))});
  }

  void change_net() {
    model::Net net = model::make_net(name("n", 6), static_cast<model::NetKind>(random_.below(6)));
    net.range_m = 100 * static_cast<double>(1 + random_.below(7));
    net.scope = static_cast<model::FormationLevel>(random_.below(3));
    net.max_talkers = max_talkers_;
    for (int i = 0; i < 6; ++i) net.members.push_back(name("p", 14));
    model_.nets[net.id] = net;
    if (random_.chance(0.1)) model_.nets.erase(net.id);
    model::NetTable table;
    for (const auto& [id, each] : model_.nets) table.push_back(each);
    test_.set_nets(table);
  }

  void remove(const std::string& player) {
    model_.sessions.erase(player);
    talking_.erase(player);
    test_.remove(player);
  }

  void move(const std::string& player) {
    const model::Vec3 to = position();
    if (auto& coordinates = model_.sessions.at(player).coordinates) coordinates = to;
    test_.router.move(test_.member(player).index, to);
  }

  testing::SeededRandom random_;
  std::uint32_t max_talkers_;
  testing::BruteForce model_;
  TestRoom test_;
  std::map<std::string, std::string> talking_;
  std::map<std::string, std::pair<std::string, std::optional<model::NetKind>>> intents_;
};

void run_histories(std::uint32_t max_talkers, void (History::*check)()) {
  std::size_t deliveries = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    History history(seed, max_talkers);
    for (int step = 0; step < 400; ++step) {
      history.step();
      ASSERT_NO_FATAL_FAILURE((history.*check)()) << "seed " << seed << ", step " << step;
    }
    deliveries += history.deliveries;
  }
  EXPECT_GT(deliveries, 100'000);
}

TEST(RoutingProperty, MatchesTheBruteForceModel) { run_histories(0, &History::expect_exact); }
TEST(RoutingProperty, SlotsAreFilledAndNeverOverfilled) { run_histories(1, &History::expect_capped); }

}  // namespace
}  // namespace wilco::routing
