#include "services/control/core/publisher.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace wilco::control {
namespace {

constexpr Duration kHeartbeat = std::chrono::milliseconds(500);
constexpr std::int64_t kLargeRoomBytes = 4 << 20;

void for_each_holder(RoomPlacement& room, const auto& visit) {
  for (Holder& holder : room.former_homes) visit(holder);
  if (room.home) visit(*room.home);
}

bool is_fed(const RelayProcess& relay) { return relay.attached && !relay.needs_snapshot; }

}  // namespace

std::vector<RelayFeed> Publisher::publish(bool new_revision) {
  // What a superseded leader sent could pass for its successor's.
  if (fleet_.highest_term_seen() > world_.clock.term) return {};
  const bool revised = !world_.state.has_unsaved() && (new_revision || has_news());
  if (revised) add_revision();
  if (!world_.state.has_unsaved()) add_owed_rooms();
  if (!world_.moved.empty() && (revised || world_.clock.now >= world_.next_positions)) {
    add_positions();
    world_.next_positions = world_.clock.now + world_.options.position_interval;
  }
  return finish();
}

bool Publisher::has_news() const {
  const PlacementTable& placements = fleet_.placements();
  return !world_.state.unpublished.empty() || !placements.rooms_needing_snapshot.empty() ||
         !placements.placements_changed.empty() || fleet_.has_address_change() ||
         std::ranges::any_of(fleet_.relays().all() | std::views::values, [](const RelayProcess& relay) {
           return relay.attached && relay.needs_snapshot;
         });
}

void Publisher::add_revision() {
  PlacementTable& placements = fleet_.placements();
  Unpublished news = std::exchange(world_.state.unpublished, {});
  follow_streams();
  const std::vector<std::string> closed = follow_rooms(news);
  ++world_.clock.revisions;

  if (!default_nets_ || (news.settings && *default_nets_ != world_.state.settings.nets))
    default_nets_ = std::make_shared<const model::NetTable>(world_.state.settings.nets);
  for (const std::string& room : std::exchange(placements.rooms_needing_snapshot, {}))
    news.rooms.try_emplace(room);
  if (news.settings) {
    for (const auto& [name, room] : placements.all()) news.rooms[name].settings = true;
  }
  for (const auto& [name, delta] : news.rooms) queue_room(placements.at(name), delta);

  const bool addresses_changed = fleet_.take_address_change();
  for (auto& [name, relay] : fleet_.relays().all()) {
    if (!relay.attached) continue;
    if (addresses_changed || relay.needs_snapshot) add_addresses(relay);
    add_directory(relay, news.secrets, closed);
  }
  placements.placements_changed.clear();
}

void Publisher::follow_streams() {
  std::erase_if(subscribers_, [&](const auto& entry) {
    const RelayProcess* relay = fleet_.relays().find(entry.first);
    return relay == nullptr || !is_fed(*relay);
  });
}

// Leaves in `news` only rooms that exist, and returns those that have been closed.
std::vector<std::string> Publisher::follow_rooms(Unpublished& news) {
  std::vector<std::string> closed;
  std::erase_if(news.rooms, [&](const auto& entry) {
    const std::string& name = entry.first;
    if (const Room* room = find_in(world_.state.rooms, name)) {
      fleet_.open(name, room->record.region);
      PlacementTable::resize(fleet_.placements().at(name), room->sessions.size());
      return false;
    }
    if (fleet_.placements().find(name) != nullptr) closed.push_back(name);
    fleet_.close(name);
    return true;
  });
  return closed;
}

void Publisher::queue_room(RoomPlacement& placement, const RoomDelta& delta) {
  const Room& room = world_.state.rooms.at(placement.room());
  const bool changed =
      delta.settings || !delta.sessions.empty() || !delta.formations.empty() || !delta.memberships.empty();
  for_each_holder(placement, [&](Holder& holder) {
    const bool snapshot = std::exchange(holder.needs_snapshot, false) || delta.whole;
    if (!snapshot && !changed) return;
    RelayProcess& relay = *holder.relay;
    relay.needed = world_.clock.published();
    // A relay that attaches with rooms may have missed any revision.
    const model::Revision before = relay.needs_snapshot && relay.came_with_rooms
                                       ? model::Revision{}
                                       : model::Revision{std::to_underlying(relay.needed) - 1};
    const bool is_large = snapshot && world_.state.usage.of_room(placement.room()).bytes > kLargeRoomBytes;
    subscriber_of(relay).rooms.add(room, holder.worker, delta, snapshot, is_large, before);
  });
}

void Publisher::add_addresses(RelayProcess& relay) {
  Subscriber& subscriber = subscriber_of(relay);
  std::vector<model::Address> entries = fleet_.entry_addresses_for(relay);
  if (relay.needs_snapshot || entries != subscriber.entry_addresses) {
    if (relay.needs_snapshot) relay.known_entries = entries;
    relay.sent_entries = {world_.clock.published(), entries};
    news_for(relay).entry_addresses = subscriber.entry_addresses = std::move(entries);
  }
  if (relay.extended && (relay.needs_snapshot || fleet_.probe_addresses() != subscriber.probe_addresses))
    feed_of(relay).probe_addresses = subscriber.probe_addresses = fleet_.probe_addresses();
}

// What every relay knows, whichever rooms it has. It is small, so it never waits.
void Publisher::add_directory(RelayProcess& relay, bool secrets_changed,
                              const std::vector<std::string>& closed) {
  PlacementTable& placements = fleet_.placements();
  const bool snapshot = std::exchange(relay.needs_snapshot, false);
  if (snapshot || secrets_changed)
    news_for(relay).secrets = world_.state.secrets | std::views::values | std::ranges::to<std::vector>();
  if (!closed.empty()) news_for(relay).closed_rooms = closed;
  if (snapshot) {
    model::Feed& feed = news_for(relay);
    feed.snapshot = true;
    for (const auto& [name, room] : placements.all()) feed.placements.push_back(placement_for(room, relay));
    return;
  }
  for (const std::string& name : placements.placements_changed)
    news_for(relay).placements.push_back(placement_for(placements.at(name), relay));
}

void Publisher::add_owed_rooms() {
  for (auto& [name, subscriber] : subscribers_) {
    RelayProcess* relay = fleet_.relays().find(name);
    if (subscriber.rooms.empty() || relay == nullptr || !is_fed(*relay)) continue;
    if (!relay->congested) subscriber.rooms.fill(world_, *relay, default_nets_, feed_of(*relay));
    if (subscriber.feed && subscriber.feed->snapshot) subscriber.rooms.list_owed(*subscriber.feed);
  }
}

// A room's positions wait behind its other changes, which could otherwise arrive later and be older.
void Publisher::add_positions() {
  std::erase_if(world_.moved, [&](const auto& entry) {
    const auto& [name, ids] = entry;
    if (world_.state.unpublished.rooms.contains(name)) return false;
    RoomPlacement* room = fleet_.placements().find(name);
    if (room == nullptr) return true;
    if (const auto& home = room->home;
        home && (home->relay->congested || subscriber_of(*home->relay).rooms.owes(name, home->worker))) {
      return false;
    }
    const std::vector<model::PositionUpdate> positions = take_positions(ids);
    for_each_holder(*room, [&](const Holder& holder) {
      if (holder.needs_snapshot || holder.relay->congested || positions.empty()) return;
      // The room's next epoch must come with its snapshot, not before.
      if (subscriber_of(*holder.relay).rooms.owes(name, holder.worker)) return;
      feed_of(*holder.relay)
          .rooms.push_back(
              {.room = name, .worker = holder.worker, .epoch = holder.epoch, .positions = positions});
    });
    return true;
  });
}

std::vector<model::PositionUpdate> Publisher::take_positions(const std::vector<model::SessionId>& ids) {
  std::vector<model::PositionUpdate> positions;
  positions.reserve(ids.size());
  for (const model::SessionId& id : ids) {
    SessionRecord* const* record = find_in(world_.state.sessions, id);
    if (record == nullptr || !std::exchange((*record)->presence.moved, false)) continue;
    if (const auto at = (*record)->coordinates()) positions.push_back({id, *at});
  }
  return positions;
}

std::vector<RelayFeed> Publisher::finish() {
  const RelayRegistry& relays = fleet_.relays();
  const std::size_t taking_rooms = relays.attached_count() - relays.draining_count();
  std::vector<RelayFeed> out;
  for (const auto& [name, relay] : relays.all()) {
    if (!is_fed(relay)) continue;
    Subscriber& subscriber = subscriber_of(relay);
    if (!subscriber.feed && world_.clock.now - subscriber.fed_at < kHeartbeat) continue;
    model::Feed feed = std::exchange(subscriber.feed, std::nullopt).value_or(model::Feed{});
    feed.revision = subscriber.rooms.complete_up_to(world_.clock.published());
    feed.has_successor = taking_rooms > (relay.draining() ? 0U : 1U);
    // Until it has been sent all the rooms that it came with, a relay is no better off than without control.
    feed.lease_lapsed = feed.revision == model::Revision{} || relay.probes_by_entries();
    subscriber.fed_at = world_.clock.now;
    out.push_back({name, std::move(feed)});
  }
  return out;
}

model::Feed& Publisher::feed_of(const RelayProcess& relay) {
  std::optional<model::Feed>& feed = subscriber_of(relay).feed;
  return feed ? *feed : feed.emplace();
}

model::Feed& Publisher::news_for(RelayProcess& relay) {
  relay.needed = world_.clock.published();
  return feed_of(relay);
}

}  // namespace wilco::control
