#include "tests/sim/fleet/history.h"

#include <fmt/format.h>

#include "services/control/core/rooms.h"

namespace wilco::sim {
namespace {

const std::string kRoom = "match";
const oracle::Ids kPlayers{"ann", "bob", "cat", "dan", "eve"};
constexpr Duration kTroubles = 20s;
constexpr Duration kLongestFault = 12s;
constexpr Duration kSlowestMove = 6s;
constexpr Duration kLongestDownlink = 100ms;

}  // namespace

History::History(std::uint64_t seed, Totals& totals)
    : totals_(totals),
      world_(seed),
      cluster_(world_, 3),
      calls_(world_.random, kPlayers),
      writes_{{oracle::Oracle(model::default_nets()), {}, world_.now()}},
      applied_(1),
      began_at_(world_.now()) {
  for (const std::string& name : kPlayers) players_.push_back({name});
  if (world_.random.chance(0.3)) {
    note("relay-2 has relay-0's name");
    cluster_.nodes[2].name = cluster_.nodes[0].name;
    ++totals_.shared_names;
  }
  cluster_.after_control_acts = [this] { note_applied(); };
}

void History::note(const std::string& line) {
  story_ +=
      fmt::format("{:7.3f} {}\n", std::chrono::duration<double>(world_.now() - began_at_).count(), line);
}

std::optional<std::string> History::run() {
  world_.run_for(400ms);
  cluster_.write([](control::World& control) { return control::create_room(control, {.name = kRoom}); });
  make_call(oracle::SetNets{calls_.table()});
  for (const std::string& name : kPlayers) make_call(oracle::Admit{calls_.session(name)});
  testing::SeededRandom& random = world_.random;
  for (const Time end = world_.now() + kTroubles; world_.now() < end && !failure_;
       world_.run_for(random.up_to(400ms))) {
    if (random.chance(0.5)) talk();
    if (random.chance(0.4)) make_call(calls_.next());
    if (random.chance(0.12)) inject_fault();
  }
  if (!failure_) check_recovery();
  return failure_;
}

void History::talk() {
  const Player& player = world_.random.pick(players_);
  if (!player.client) return;
  static const oracle::Ids nets{"team",      "flight", "flight", "package", "atc",
                                "proximity", "party",  "party",  "crew"};
  player.client->key_down(world_.random.pick(nets), 5 + static_cast<std::int64_t>(world_.random.below(60)));
}

void History::make_call(const oracle::Call& call) {
  std::vector<control::Admission> admissions;
  const auto revision = cluster_.write([&](control::World& control) -> Status {
    auto result = oracle::run(control, kRoom, call);
    WILCO_TRY(result);
    admissions = *std::move(result);
    return {};
  });
  if (!revision) return;
  writes_.push_back({writes_.back().state, *revision});
  writes_.back().state.follow(call);
  note(fmt::format("write {}: {}", writes_.size() - 1, oracle::describe(call)));
  note_applied();

  for (Player& player : players_) {
    const int session = writes_.back().state.session_number(player.name);
    if (std::exchange(player.session, session) == session || session == 0) continue;
    const auto admission = std::ranges::find(admissions, player.name, &control::Admission::player);
    player.token = *wire::parse_token(admission->token);
    former_clients_.push_back(std::move(player.client));
    start_client(player);
  }
}

void History::note_applied() {
  for (; applied_ < writes_.size() && cluster_.is_applied(kRoom, writes_[applied_].revision); ++applied_) {
    writes_[applied_].applied_at = world_.now();
    note(fmt::format("write {} is applied", applied_));
    ++totals_.writes_applied;
  }
}

void History::start_client(Player& player) {
  testing::SeededRandom& random = world_.random;
  const LinkProfile link{5ms + random.up_to(65ms), random.up_to(30ms),
                         random.chance(0.5) ? 0 : 0.15 * random.unit(), 1.5, 0.02};
  player.client = std::make_unique<Client>(world_, player.token, link);
  const Session& session = sessions_[player.client->id()] = {player.name, player.session};
  player.client->on_utterance = [this, session](const Utterance& utterance) { check(session, utterance); };
}

void History::inject_fault() {
  ++totals_.faults;
  testing::SeededRandom& random = world_.random;
  const std::size_t choice = random.below(15);
  Player& player = players_[random.below(players_.size())];
  if (choice < 6) {
    fail_relay(pick_relay());
  } else if (choice >= 10) {
    hinder_players(player);
  } else if (choice < 8 && cluster_.has_control()) {
    note("control crashes");
    cluster_.crash_control();
    world_.after(random.up_to(kLongestFault / 2), [this] {
      note("control starts");
      cluster_.start_control();
    });
  } else if (choice == 8 && player.session != 0) {
    note(player.name + " restarts its game");
    start_client(player);
  } else if (player.client) {
    note(player.name + " changes network");
    player.client->change_network();
  }
}

// The room's own, more often than not.
Cluster::Node& History::pick_relay() {
  const auto serving = std::ranges::find_if(
      cluster_.nodes, [](const auto& each) { return each.relay.counters().connections.get() > 0; });
  if (serving != cluster_.nodes.end() && world_.random.chance(0.7)) return *serving;
  return cluster_.nodes[world_.random.below(cluster_.nodes.size())];
}

void History::fail_relay(Cluster::Node& node) {
  if (!node.relay.is_running() || node.cut_off || node.draining || node.congested) return;
  const std::string name = node.relay.address().host;
  const std::size_t choice = world_.random.below(hindrances_ > 0 ? 5 : 7);
  note(name + std::array{" crashes", " drains", " drains", " goes silent", " is congested",
                         " is cut off from control"}[std::min<std::size_t>(choice, 5)]);
  if (choice == 0) cluster_.crash_relay(node);
  node.draining = choice == 1 || choice == 2;
  node.cut_off = choice == 3 || choice >= 5;
  node.relay.unreachable = node.relay.unreachable || choice == 3;
  node.congested = choice == 4;
  world_.after(world_.random.up_to(kLongestFault), [this, &node, name] {
    note(name + " is back");
    if (node.draining) cluster_.crash_relay(node);
    if (!node.relay.is_running()) cluster_.start_relay(node);
    node.cut_off = node.congested = node.relay.unreachable = false;
  });
}

void History::hinder_players(Player& player) {
  if (std::ranges::any_of(cluster_.nodes, &Cluster::Node::cut_off) || !player.client) return;
  testing::SeededRandom& random = world_.random;
  const std::size_t choice = random.below(5);
  const Duration time = random.up_to(choice == 4 ? kSlowestMove : kLongestFault);
  ++totals_.hindrances;
  ++hindrances_;
  world_.after(time, [this] { --hindrances_; });
  if (choice < 2) {
    Relay& relay = cluster_.nodes[random.below(cluster_.nodes.size())].relay;
    note(relay.address().host + (choice == 0 ? " cannot be reached by players" : " loses its replies"));
    bool& fault = choice == 0 ? relay.unreachable : relay.replies_are_lost;
    fault = true;
    world_.after(time, [&fault] { fault = false; });
  } else if (choice < 4) {
    const model::Address& address = pick_relay().relay.address();
    note(player.name + (choice == 2 ? " cannot hear " : " cannot send to ") + address.host);
    hinder_one(player, choice == 2 ? &ClientNetwork::cannot_hear : &ClientNetwork::cannot_send_to, address,
               time);
  } else {
    Cluster::Node& source = pick_relay();
    note(player.name + " is slow to move");
    for (const Cluster::Node& node : cluster_.nodes) {
      if (&node != &source) hinder_one(player, &ClientNetwork::cannot_send_to, node.relay.address(), time);
    }
    fail_relay(source);
  }
}

void History::hinder_one(Player& player, std::set<model::Address> ClientNetwork::* losses,
                         const model::Address& relay, Duration time) {
  ((*player.client).*losses).insert(relay);
  world_.after(time, [this, id = player.client->id(), losses, relay] {
    if (ClientNetwork* client = world_.clients[id]) (client->*losses).erase(relay);
  });
}

// The frame may follow the last write that was applied when it left the relay, or any since.
void History::check(const Session& listener, const Utterance& utterance) {
  ++totals_.frames;
  const Session& talker = sessions_.at(utterance.client);
  // A client keeps the frames that come before it has been told whose they are.
  const Time left_relay_after = utterance.opens_stream
                                    ? utterance.sent_at
                                    : std::max(utterance.sent_at, world_.now() - kLongestDownlink);
  for (auto write = writes_.rbegin(); !failure_; ++write) {
    const oracle::Oracle& state = write->state;
    const testing::BruteForce& room = state.room();
    const auto net = std::ranges::find(room.nets, utterance.net,
                                       [](const auto& item) { return model::net_key(item.first); });
    const std::string net_id = net != room.nets.end() ? net->first : "a net that is gone";
    if (state.session_number(talker.player) == talker.number &&
        state.session_number(listener.player) == listener.number &&
        room.hears(room.sessions.at(listener.player), talker.player, net_id)) {
      return;
    }
    if (write->applied_at >= left_relay_after) continue;
    note(fmt::format("WRONG: {} heard {} on {}", listener.player, talker.player, net_id));
    failure_ = story_;
  }
}

// A relay that is refused stays out until its operator renames one, and some players may know of no other.
void History::end_name_clash() {
  const auto is_refused = [](const Cluster::Node& node) {
    return node.name_was_refused && node.stream_at_control == 0;
  };
  if (std::ranges::none_of(cluster_.nodes, is_refused)) return;
  Cluster::Node& twin = cluster_.nodes[2];
  note("relay-2 restarts with a name of its own");
  cluster_.crash_relay(twin);
  twin.name = twin.relay.address().host;
  cluster_.start_relay(twin);
}

// When the faults are over, everyone with a session is in the room together again.
void History::check_recovery() {
  for (Player& player : players_) {
    if (player.client) player.client->up.profile.loss = player.client->down.profile.loss = 0;
  }
  world_.run_for(kLongestFault + 1s);
  end_name_clash();
  world_.run_for(8s);
  for (Player& player : players_) {
    const bool gave_up_joining = player.client && player.client->closed == model::CloseReason::kUnreachable;
    if (player.session == 0 || !gave_up_joining) continue;
    start_client(player);
    player.client->up.profile.loss = player.client->down.profile.loss = 0;
  }
  world_.run_for(2s);
  const auto talker = std::ranges::find_if(players_, [&](const Player& player) {
    return player.session != 0 &&
           writes_.back().state.room().permission(player.name, "atc") == model::Floor::kGranted;
  });
  if (talker != players_.end()) talker->client->key_down("atc", 3, "radio check");
  world_.run_for(1s);
  for (const Player& player : players_) {
    if (player.session == 0) continue;
    totals_.connections += player.client->relays_joined.size();
    const bool should_hear = talker != players_.end() && &player != &*talker;
    const bool heard = !player.client->heard.empty() && player.client->heard.back().text == "radio check";
    if (player.client->link().connected() && heard == should_hear && applied_ == writes_.size()) continue;
    note(fmt::format("NOT RECOVERED: {} joined [{}], is {}connected, {} the check. {}", player.name,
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
