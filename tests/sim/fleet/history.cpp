#include "tests/sim/fleet/history.h"

#include <fmt/format.h>

#include "services/control/core/moderation.h"
#include "services/control/core/sessions.h"

namespace wilco::sim {
namespace {

const std::string kRoom = "match";
constexpr Duration kTroubles = 20s;
constexpr Duration kLongestFault = 12s;
constexpr Duration kLongestDownlink = 100ms;

}  // namespace

History::History(std::uint64_t seed, Totals& totals)
    : totals_(totals),
      world_(seed),
      cluster_(world_, 3),
      players_(5),
      writes_(1),
      applied_(1),
      began_at_(world_.now()) {
  writes_[0].applied_at = world_.now();
  for (const model::Net& net : model::default_nets()) writes_[0].state.nets[net.id] = net;
  for (std::size_t i = 0; i < players_.size(); ++i) players_[i].name = fmt::format("p{}", i);
  cluster_.after_control_acts = [this] { note_applied(); };
}

void History::note(const std::string& line) {
  story_ +=
      fmt::format("{:7.3f} {}\n", std::chrono::duration<double>(world_.now() - began_at_).count(), line);
}

std::optional<std::string> History::run() {
  world_.run_for(400ms);
  for (Player& player : players_) admit(player);
  testing::SeededRandom& random = world_.random;
  for (const Time end = world_.now() + kTroubles; world_.now() < end && !failure_;
       world_.run_for(random.up_to(400ms))) {
    if (random.chance(0.5)) talk();
    if (random.chance(0.3)) moderate();
    if (random.chance(0.08)) inject_fault();
  }
  if (!failure_) check_recovery();
  return failure_;
}

void History::talk() {
  const Player& player = world_.random.pick(players_);
  if (!player.client) return;
  static const model::NetTable nets = model::default_nets();
  player.client->key_down(world_.random.pick(nets).id,
                          5 + static_cast<std::int64_t>(world_.random.below(60)));
}

bool History::write(const std::string& what, const std::function<Status(control::World&)>& command,
                    const std::function<void(testing::BruteForce&)>& effect) {
  const auto revision = cluster_.write(command);
  if (!revision) return false;
  writes_.push_back({writes_.back().state, *revision});
  effect(writes_.back().state);
  note(fmt::format("write {}: {}", writes_.size() - 1, what));
  note_applied();
  return true;
}

void History::note_applied() {
  for (; applied_ < writes_.size() && cluster_.is_applied(kRoom, writes_[applied_].revision); ++applied_) {
    writes_[applied_].applied_at = world_.now();
    note(fmt::format("write {} is applied", applied_));
    ++totals_.writes_applied;
  }
}

model::Session History::random_situation(const std::string& player) {
  testing::SeededRandom& random = world_.random;
  model::Session session{.player = player};
  if (random.chance(0.9)) session.team = random.chance(0.7) ? "blue" : "red";
  if (random.chance(0.7)) session.formation = random.chance(0.7) ? "viper" : "cobra";
  if (random.chance(0.8)) session.coordinates = {2000.0 * static_cast<double>(random.below(3)), 0, 0};
  if (random.chance(0.1)) session.transmit_nets = {"flight"};
  return session;
}

void History::admit(Player& player) {
  model::Session session = random_situation(player.name);
  const std::string key = fmt::format("{}.{}", player.name, ++admissions_);
  const auto command = [&](control::World& control) -> Status {
    const auto token = control::admit(control, kRoom, {session});
    WILCO_TRY(token);
    player.token = *wire::parse_token(*token);
    return {};
  };
  const auto effect = [&](testing::BruteForce& state) {
    state.sessions.erase(player.session);
    state.sessions[key] = session;
    state.sessions[key].player = key;
    state.sessions[key].muted_for = player.muted ? model::kUntilLifted : Duration{};
  };
  if (!write("admit " + key, command, effect)) return;
  player.session = key;
  former_clients_.push_back(std::move(player.client));
  start_client(player);
}

void History::start_client(Player& player) {
  testing::SeededRandom& random = world_.random;
  const LinkProfile link{5ms + random.up_to(65ms), random.up_to(30ms),
                         random.chance(0.5) ? 0 : 0.15 * random.unit(), 1.5, 0.02};
  player.client = std::make_unique<Client>(world_, player.token, link);
  player.client->on_utterance = [this, key = player.session](const Utterance& utterance) {
    check(key, utterance);
  };
  sessions_[player.client->id()] = player.session;
}

void History::moderate() {
  Player& player = players_[world_.random.below(players_.size())];
  const std::string key = player.session;
  const std::size_t choice = world_.random.below(12);
  if (key.empty() || choice == 0) return admit(player);
  if (choice == 1) {
    if (write(
            "kick " + key,
            [&](control::World& control) { return control::kick(control, kRoom, player.name, ""); },
            [&](testing::BruteForce& state) { state.sessions.erase(key); })) {
      player.session.clear();
    }
  } else if (choice < 5 || player.muted) {
    const control::RestrictionKey mute{control::Sanction::kMute, kRoom, player.name};
    const auto command = [&](control::World& control) -> Status {
      if (player.muted) WILCO_TRY(control::lift(control, mute));
      if (!player.muted) WILCO_TRY(control::impose(control, {mute}));
      return {};
    };
    write((player.muted ? "unmute " : "mute ") + key, command, [&](testing::BruteForce& state) {
      player.muted = !player.muted;
      state.sessions.at(key).muted_for = player.muted ? model::kUntilLifted : Duration{};
    });
  } else {
    model::Session session = random_situation(player.name);
    write(
        "change " + key,
        [&](control::World& control) {
          return control::update_session(control, kRoom, {session}, control::SessionMask().set());
        },
        [&](testing::BruteForce& state) {
          session.player = key;
          state.sessions.at(key) = session;
        });
  }
}

void History::inject_fault() {
  ++totals_.faults;
  testing::SeededRandom& random = world_.random;
  const std::size_t choice = random.below(10);
  Player& player = players_[random.below(players_.size())];
  if (choice < 6) {
    // The room's own relay, more often than not.
    auto node = std::ranges::find_if(
        cluster_.nodes, [](const auto& each) { return each.relay.counters().connections.get() > 0; });
    if (node == cluster_.nodes.end() || random.chance(0.3))
      node = cluster_.nodes.begin() + static_cast<int>(random.below(3));
    fail_relay(*node);
  } else if (choice < 8 && cluster_.has_control()) {
    note("control crashes");
    cluster_.crash_control();
    world_.after(random.up_to(kLongestFault / 2), [this] {
      note("control starts");
      cluster_.start_control();
    });
  } else if (choice == 8 && !player.session.empty()) {
    note(player.session + " restarts its game");
    start_client(player);
  } else if (player.client) {
    note(player.name + " changes network");
    player.client->change_network();
  }
}

void History::fail_relay(Cluster::Node& node) {
  if (!node.relay.is_running() || node.cut_off || node.draining) return;
  const std::string name = node.relay.address().host;
  const std::size_t choice = world_.random.below(5);
  note(name + std::array{" crashes", " drains", " goes silent",
                         " is cut off from control"}[std::min<std::size_t>(choice, 3)]);
  if (choice == 0) cluster_.crash_relay(node);
  node.draining = choice == 1;
  node.cut_off = choice >= 2;
  node.relay.unreachable = choice == 2;
  world_.after(world_.random.up_to(kLongestFault), [this, &node, name] {
    note(name + " is back");
    if (node.draining) cluster_.crash_relay(node);
    if (!node.relay.is_running()) cluster_.start_relay(node);
    node.cut_off = node.relay.unreachable = false;
  });
}

// The frame may follow the last write that was applied when it left the relay, or any since.
void History::check(const std::string& listener, const Utterance& utterance) {
  ++totals_.frames;
  const std::string& talker = sessions_.at(utterance.client);
  const Time left_relay_after = std::max(utterance.sent_at, world_.now() - kLongestDownlink);
  for (auto write = writes_.rbegin(); !failure_; ++write) {
    const testing::BruteForce& state = write->state;
    const auto net = std::ranges::find(state.nets, utterance.net,
                                       [](const auto& item) { return model::net_key(item.first); });
    if (state.sessions.contains(talker) && state.sessions.contains(listener) &&
        state.hears(state.sessions.at(listener), talker, net->first)) {
      return;
    }
    if (write->applied_at >= left_relay_after) continue;
    note(fmt::format("WRONG: {} heard {} on {}", listener, talker, net->first));
    failure_ = story_;
  }
}

// When the faults are over, everyone with a session is in the room together again.
void History::check_recovery() {
  for (Player& player : players_) {
    if (player.client) player.client->up.profile.loss = player.client->down.profile.loss = 0;
  }
  world_.run_for(kLongestFault + 8s);
  for (Player& player : players_) {
    const bool gave_up_joining = player.client && player.client->closed == model::CloseReason::kUnreachable;
    if (!player.session.empty() && gave_up_joining) start_client(player);
  }
  world_.run_for(2s);
  const auto talker =
      std::ranges::find_if(players_, [](const Player& p) { return !p.session.empty() && !p.muted; });
  if (talker != players_.end()) talker->client->key_down("atc", 3, "radio check");
  world_.run_for(1s);
  for (const Player& player : players_) {
    if (player.session.empty()) continue;
    totals_.connections += player.client->relays_joined.size();
    const bool should_hear = talker != players_.end() && &player != &*talker;
    const bool heard = !player.client->heard.empty() && player.client->heard.back().text == "radio check";
    if (player.client->link().connected() && heard == should_hear && applied_ == writes_.size()) continue;
    note(fmt::format("NOT RECOVERED: {} joined [{}], is {}connected, {} the check. {}", player.session,
                     fmt::join(player.client->relays_joined, ", "),
                     player.client->link().connected() ? "" : "not ", heard ? "heard" : "did not hear",
                     player.client->closed_message));
    for (Cluster::Node& node : cluster_.nodes) {
      for (const model::HeldRoom& held : node.relay.engine().held_rooms()) {
        note(fmt::format("{} has the room at epoch {:x}", node.relay.address().host,
                         static_cast<std::uint64_t>(held.epoch)));
      }
    }
    failure_ = story_;
  }
}

}  // namespace wilco::sim
