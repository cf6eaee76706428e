#include "tests/unit/control_core/harness.h"

#include "libs/model/feed_size.h"

namespace wilco::control {

void FakeRelay::take(model::Feed feed) {
  const bool has_rooms_to_come = feed.snapshot && feed.revision == model::Revision{};
  EXPECT_TRUE(feed.revision >= revision || has_rooms_to_come);
  largest_feed = std::max(largest_feed, model::approximate_size(feed));
  if (hello.extended) assembler.assemble(feed);
  entry_addresses = feed.entry_addresses.value_or(entry_addresses);
  probe_addresses = feed.probe_addresses.value_or(probe_addresses);
  has_successor = feed.has_successor;
  lease_lapsed = feed.lease_lapsed;
  revision = feed.revision;
  if (feed.snapshot) {
    placements.clear();
    std::erase_if(rooms, [&](const auto& entry) {
      return std::ranges::count(feed.rooms, entry.first, &model::RoomUpdate::room) == 0;
    });
  }
  if (feed.secrets) secrets = *feed.secrets;
  for (const std::string& room : feed.closed_rooms) {
    rooms.erase(room);
    placements.erase(room);
  }
  for (const model::RoomUpdate& update : feed.rooms) take(update);
  for (const model::Placement& placement : feed.placements) placements[placement.room] = placement;
}

void FakeRelay::take(const model::RoomUpdate& update) {
  ASSERT_FALSE(update.is_piece || update.follows_pieces || (update.shared_nets && !hello.extended));
  if (update.epoch == model::Epoch{}) return;  // It is only listed.
  ASSERT_TRUE(update.snapshot || rooms.contains(update.room)) << "a delta came before the snapshot";
  Held& room = rooms[update.room];
  const auto before = room.sessions;
  if (update.snapshot) room = {update.worker, update.epoch};
  if (update.nets) room.nets = *update.nets;
  if (update.shared_nets) room.nets = *update.shared_nets;
  if (update.nets || update.shared_nets) room.shared_nets = update.shared_nets;
  ASSERT_TRUE(hello.takes_memberships || update.shared_nets || update.memberships.empty());
  for (const model::Membership& membership : update.memberships) membership.apply_to(room.nets);
  for (const std::string& id : update.removed_formations) room.formations.erase(id);
  for (const model::Formation& formation : update.formations) room.formations[formation.id] = formation;
  for (const model::EndedSession& gone : update.ended) {
    ended.push_back(gone);
    std::erase_if(room.sessions, [&](const auto& entry) { return entry.second.id == gone.id; });
  }
  for (model::Session session : update.sessions) {
    if (session.has_position && !session.coordinates && before.contains(session.player)) {
      session.coordinates = before.at(session.player).coordinates;
    }
    room.sessions[session.player] = session;
  }
  for (const model::PositionUpdate& moved : update.positions) {
    for (auto& [player, session] : room.sessions) {
      if (session.id == moved.session) session.coordinates = moved.coordinates;
    }
  }
}

void ControlTest::restart() {
  std::vector<Row> rows;
  rows.reserve(disk.size());
  for (const auto& [name, body] : disk) rows.push_back({name, body});
  control.emplace(options, ++term, *state_from(rows), random, now, wall);
  cycle();
}

FakeRelay& ControlTest::attach(const std::string& name, const std::string& region) {
  relays[name] = {.hello = {name, random.next<std::uint64_t>(), region, {{{name, 7400}}}}};
  relays[name].hello.extended = relays_are_extended;
  reattach(name);
  return relays[name];
}

void ControlTest::reattach(const std::string& name) {
  FakeRelay& relay = relays.at(name);
  relay.reporting = true;
  relay.assembler = {};
  relay.hello.last_revision = relay.hello.extended ? relay.revision : model::Revision{};
  relay.hello.rooms.clear();
  for (const auto& [room, kept] : relay.rooms) relay.hello.rooms.push_back({room, kept.worker, kept.epoch});
  ASSERT_TRUE(control->relay_hello(relay.hello).ok());
  cycle();
}

void ControlTest::release(const std::string& relay, const std::string& room) {
  const auto gone = relays.at(relay).rooms.extract(room);
  control->relay_report(relay, {.released = {{room, gone.mapped().worker, gone.mapped().epoch}}});
  cycle();
}

void ControlTest::cycle() {
  control->housekeep();
  for (const Change& change : control->take_changes()) {
    disk[name_of(change.record)] = body_of(change.record);
    if (change.erased) disk.erase(name_of(change.record));
  }
  control->saved();
  deliver();
  deliver();  // What the acknowledgements have set off.
  for (Event& event : control->take_events()) events.push_back(std::move(event));
}

void ControlTest::deliver() {
  for (const RelayFeed& owed : control->take_feeds()) {
    if (relays.at(owed.relay).reporting) relays.at(owed.relay).take(owed.feed);
  }
  for (const auto& [name, relay] : relays) {
    if (!relay.reporting) continue;
    control->relay_report(name, {.applied = relay.acknowledging ? relay.revision : model::Revision{},
                                 .workers = {relay.load},
                                 .draining = relay.hello.draining});
  }
}

void ControlTest::pass(Duration time) {
  const Duration step = time > 1min ? 1000ms : 100ms;
  for (const Time until = now + time; now < until;) {
    control->set_time(now += step, wall += step);
    control->tick();
    cycle();
  }
}

std::string ControlTest::join(const std::string& room, model::Session session,
                              std::vector<std::string> private_nets) {
  const SessionSpec spec{.session = std::move(session), .private_nets = std::move(private_nets)};
  const auto token = write([&](World& w) { return admit(w, room, spec); });
  EXPECT_EQ(error_of(token), "no error");
  return token.ok() ? *token : "";
}

Status ControlTest::change(const std::string& room, model::Session session,
                           std::initializer_list<SessionField> fields) {
  SessionMask mask;
  for (const SessionField field : fields) mask.set(field);
  const SessionSpec spec{std::move(session)};
  return write([&](World& w) { return update_session(w, room, spec, mask); });
}

void ControlTest::sanction(RestrictionKey key, WallTime until) {
  const RestrictionRecord record{std::move(key), until};
  EXPECT_EQ(error_of(write([&](World& w) { return impose(w, record); })), "no error");
}

std::string ControlTest::home_of(const std::string& room) {
  const auto& home = world().fleet.placements().at(room).home;
  return home ? home->relay->record.name : "";
}

}  // namespace wilco::control
