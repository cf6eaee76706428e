#include "tests/sim/fleet/cluster.h"

#include "libs/model/check.h"

namespace wilco::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDriverTick = 100ms;
constexpr Duration kStreamSilence = 2s;

control::WallTime wall_at(Time now) { return control::WallTime(now.time_since_epoch() + 24h); }

// What the store would give a new leader. Saving takes no time here, so that is all of it.
control::State as_stored(const control::State& live) {
  static_assert(std::variant_size_v<control::Record> == 12, "load every kind of record");
  control::State stored;
  stored.load(live.settings);
  for (const auto& [id, secret] : live.secrets) stored.load(secret);
  for (const auto& [id, key] : live.keys) stored.load(key);
  for (const auto& [name, relay] : live.relays) stored.load(relay);
  for (const auto& [name, room] : live.rooms) {
    stored.load(room.record);
    for (const auto& [id, formation] : room.formations) stored.load(formation);
    for (auto [player, session] : room.sessions) {
      session.presence = {};
      stored.load(session);
    }
    for (const auto& [key, membership] : room.memberships) stored.load(membership);
    for (const auto& [player, expulsion] : room.expulsions) stored.load(expulsion);
    for (const auto& [player, departure] : room.departures) stored.load(departure);
    for (const auto& [caller, count] : room.write_counts) stored.load(count);
  }
  for (const auto& [key, restriction] : live.restrictions) stored.load(restriction);
  return stored;
}

}  // namespace

Cluster::Cluster(World& world, std::size_t relays) : world_(world) {
  for (std::size_t i = 0; i < relays; ++i) add_relay();
  start_control();
  tick();
}

Cluster::Node& Cluster::add_relay() {
  Node& node = nodes.emplace_back(world_, "relay-" + std::to_string(nodes.size()));
  node.delay = 1ms + world_.random.up_to(40ms);
  node.instance = ++instances_;
  return node;
}

void Cluster::start_control() {
  control_.emplace(control::Options{}, ++term_, std::move(stored_), world_.random, world_.now(),
                   wall_at(world_.now()));
  drive([] {});
}

void Cluster::crash_control() {
  stored_ = as_stored(control_->world().state);
  control_.reset();
  for (Node& node : nodes) end_stream_at_control(node);
}

void Cluster::crash_relay(Node& node) {
  node.relay.crash();
  lose_stream(node);
}

void Cluster::start_relay(Node& node) {
  node.relay.start();
  node.relay.events.clear();
  node.draining = node.name_was_refused = false;
  node.last_revision = {};
  node.instance = ++instances_;
}

std::optional<model::Revision> Cluster::write(const std::function<Status(control::World&)>& command) {
  std::optional<model::Revision> revision;
  drive([&] {
    if (control_->write(command).ok()) revision = control_->write_revision();
  });
  return revision;
}

void Cluster::drive(const std::function<void()>& step) {
  if (!control_) return;
  control_->set_time(world_.now(), wall_at(world_.now()));
  step();
  control_->housekeep();
  control_->take_changes();
  control_->saved();
  for (const Node& node : nodes) {
    if (node.stream_at_control != 0) control_->relay_congested(node.listed_name, node.congested);
  }
  for (control::RelayFeed& owed : control_->take_feeds()) {
    owed.feed.lease_lapsed = owed.feed.lease_lapsed || lease_lapsed;
    send_feed(listed_as(owed.relay), std::move(owed.feed));
  }
  control_->world().fleet.take_log();
  control_->take_events();
  if (after_control_acts) after_control_acts();
}

Cluster::Node& Cluster::listed_as(const std::string& name) {
  const auto found = std::ranges::find_if(
      nodes, [&](const Node& node) { return node.stream_at_control != 0 && node.listed_name == name; });
  WILCO_CHECK(found != nodes.end(), "an attached relay has a stream");
  return *found;
}

void Cluster::tick() {
  drive([&] {
    for (const std::string& name : control_->tick()) end_stream_at_control(listed_as(name));
  });
  if (++ticks_ % 2 == 0) {
    for (Node& node : nodes) tick_relay(node);
  }
  world_.after(kDriverTick, [this] { tick(); });
}

void Cluster::tick_relay(Node& node) {
  if (!node.relay.is_running()) return;
  if (node.stream_at_relay != 0 && world_.now() - node.heard_at >= kStreamSilence) lose_stream(node);
  model::RelayReport latest{.workers = {node.relay.load()}, .events = std::exchange(node.relay.events, {})};
  node.relay.engine().collect(latest);
  if (node.stream_at_relay != 0) return report(node, std::move(latest));
  if (control_ && !node.cut_off) connect(node);
}

// A stream never loses a message and keeps the next, so one that is cut off carries nothing ever again.
void Cluster::carry(Node& node, std::function<void()> arrive) {
  world_.after(node.delay, [&node, arrive = std::move(arrive)] {
    if (node.cut_off) node.stream_is_broken = true;
    if (!node.stream_is_broken) arrive();
  });
}

void Cluster::connect(Node& node) {
  node.stream_at_relay = ++streams_;
  node.stream_is_broken = false;
  node.heard_at = world_.now();
  node.applied = {};
  node.assembler = {};
  const model::RelayHello hello{.name = node.name,
                                .instance = node.instance,
                                .workers = {{node.relay.address()}},
                                .rooms = node.relay.engine().held_rooms(),
                                .draining = node.draining,
                                .extended = true,
                                .last_revision = node.last_revision,
                                .name_was_refused = node.name_was_refused};
  carry(node, [this, &node, hello, stream = streams_] { drive([&] { greet(node, hello, stream); }); });
}

void Cluster::greet(Node& node, const model::RelayHello& hello, std::uint64_t stream) {
  const auto listed = control_->relay_hello(hello);
  if (!listed.ok()) {
    return carry(node, [this, &node, stream] {
      if (node.stream_at_relay != stream) return;
      node.name_was_refused = true;
      lose_stream(node);
    });
  }
  // The stream of the process that was here before has broken, if control has not noticed yet.
  if (node.stream_at_control != 0 && node.listed_name != *listed) control_->relay_lost(node.listed_name);
  node.listed_name = *listed;
  node.stream_at_control = stream;
}

void Cluster::lose_stream(Node& node) {
  if (node.relay.is_running()) node.relay.set_control_lost(true, node.relay.engine().last_feed_at());
  carry(node, [this, &node, stream = std::exchange(node.stream_at_relay, 0)] {
    if (stream == 0 || node.stream_at_control != stream) return;
    node.stream_at_control = 0;
    drive([&] { control_->relay_lost(node.listed_name); });
  });
}

void Cluster::end_stream_at_control(Node& node) {
  carry(node, [this, &node, stream = std::exchange(node.stream_at_control, 0)] {
    if (stream != 0 && node.stream_at_relay == stream) lose_stream(node);
  });
}

void Cluster::report(Node& node, model::RelayReport report) {
  report.applied = node.applied;
  report.draining = node.draining;
  carry(node, [this, &node, report = std::move(report), stream = node.stream_at_relay] {
    if (node.stream_at_control == stream) drive([&] { control_->relay_report(node.listed_name, report); });
  });
}

void Cluster::send_feed(Node& node, model::Feed feed) {
  carry(node, [this, &node, feed = std::move(feed), stream = node.stream_at_control]() mutable {
    if (node.stream_at_relay != stream) return;
    node.heard_at = world_.now();
    node.last_revision = std::max(node.last_revision, feed.revision);
    node.assembler.assemble(feed);
    node.relay.apply(feed);
    node.relay.set_control_lost(feed.lease_lapsed);
    if (std::exchange(node.applied, feed.revision) != feed.revision) report(node, {});
  });
}

}  // namespace wilco::sim
