#include "services/control/core/publisher.h"

#include <algorithm>
#include <utility>

#include "services/control/core/room_updates.h"

namespace wilco::control {
namespace {

constexpr Duration kHeartbeat = std::chrono::milliseconds(500);

void for_each_holder(Site& site, const auto& visit) {
  for (Holder& holder : site.leavers) visit(holder);
  if (site.home) visit(*site.home);
}

// The home learns of its own placement with the room, before the others do.
model::Placement placement_for(const Site& site, const Relay& relay) {
  if (!site.home || site.home->relay != &relay) return site.announced;
  return {site.room(), site.epoch, relay.record.workers[site.home->worker]};
}

class Publication {
 public:
  explicit Publication(World& world) : world_(world), fleet_(world.fleet) {}

  bool has_news() const {
    const auto is_new = [](const auto& entry) {
      return entry.second.attached && entry.second.needs_snapshot;
    };
    return !world_.state.unpublished.empty() || !fleet_.rooms_needing_snapshot.empty() ||
           !fleet_.placements_changed.empty() || fleet_.entries_changed ||
           std::ranges::any_of(fleet_.relays, is_new);
  }

  void add_revision() {
    Unpublished news = std::exchange(world_.state.unpublished, {});
    follow_rooms(news);
    ++world_.clock.revisions;
    for (const std::string& room : std::exchange(fleet_.rooms_needing_snapshot, {}))
      news.rooms.try_emplace(room);
    const bool any_new = std::ranges::any_of(fleet_.relays, [](const auto& entry) {
      return entry.second.attached && entry.second.needs_snapshot;
    });
    if (news.settings || any_new) {
      for (const auto& [room, site] : fleet_.sites) news.rooms[room].settings |= news.settings;
    }
    for (const auto& [room, delta] : news.rooms) add_room(fleet_.sites.at(room), delta);
    for (auto& [name, relay] : fleet_.relays) {
      if (relay.attached) add_common(relay, news.secrets);
    }
    fleet_.placements_changed.clear();
    fleet_.entries_changed = false;
    for (const auto& [name, feed] : feeds_) fleet_.relays.at(name).needed = world_.clock.published();
  }

  // A room's positions wait behind its unsaved changes, which could otherwise arrive later and be older.
  void add_positions() {
    std::erase_if(world_.moved, [&](const auto& entry) {
      const auto& [room, ids] = entry;
      if (world_.state.unpublished.rooms.contains(room)) return false;
      Site* site = find_in(fleet_.sites, room);
      if (site == nullptr) return true;
      if (site->home && site->home->relay->congested) return false;
      const model::RoomUpdate update{.room = room, .positions = take_positions(ids)};
      for_each_holder(*site, [&](const Holder& holder) {
        if (!holder.needs_snapshot && !update.positions.empty()) send(holder, update);
      });
      return true;
    });
  }

  std::vector<RelayFeed> finish() {
    for (const auto& [name, relay] : fleet_.relays) {
      if (relay.attached && !relay.needs_snapshot && world_.clock.now - relay.fed_at >= kHeartbeat)
        feeds_[name];
    }
    std::vector<RelayFeed> out;
    for (auto& [name, feed] : feeds_) {
      feed.revision = world_.clock.published();
      fleet_.relays.at(name).fed_at = world_.clock.now;
      out.push_back({name, std::move(feed)});
    }
    return out;
  }

 private:
  // Leaves in `news` only rooms that exist.
  void follow_rooms(Unpublished& news) {
    std::erase_if(news.rooms, [&](const auto& entry) {
      const std::string& name = entry.first;
      if (const Room* room = find_in(world_.state.rooms, name)) {
        fleet_.open(name, room->record.region);
        fleet_.resize(fleet_.sites.at(name), room->sessions.size());
        return false;
      }
      if (fleet_.sites.contains(name)) closed_.push_back(name);
      fleet_.close(name);
      return true;
    });
  }

  void add_room(Site& site, const RoomDelta& delta) {
    const Room& room = world_.state.rooms.at(site.room());
    const bool changed =
        delta.settings || !delta.sessions.empty() || !delta.formations.empty() || !delta.memberships.empty();
    for_each_holder(site, [&](Holder& holder) {
      if (std::exchange(holder.needs_snapshot, false) || delta.whole) {
        send(holder, room_snapshot(world_, room, delta));
        const bool placement_follows =
            holder.relay->needs_snapshot || fleet_.placements_changed.contains(site.room());
        if (!placement_follows)
          feed_of(*holder.relay).placements.push_back(placement_for(site, *holder.relay));
      } else if (changed) {
        send(holder, room_changes(world_, room, delta, holder.relay->takes_memberships));
      }
    });
  }

  void add_common(Relay& relay, bool secrets_changed) {
    const bool snapshot = std::exchange(relay.needs_snapshot, false);
    if (snapshot || secrets_changed) {
      auto& secrets = feed_of(relay).secrets.emplace();
      for (const auto& [id, secret] : world_.state.secrets) secrets.push_back(secret);
    }
    if (snapshot || fleet_.entries_changed) feed_of(relay).entry_addresses = fleet_.entry_addresses();
    if (!closed_.empty()) feed_of(relay).closed_rooms = closed_;
    if (snapshot) {
      feed_of(relay).snapshot = true;
      for (const auto& [room, site] : fleet_.sites)
        feed_of(relay).placements.push_back(placement_for(site, relay));
      return;
    }
    for (const std::string& room : fleet_.placements_changed) {
      feed_of(relay).placements.push_back(placement_for(fleet_.sites.at(room), relay));
    }
  }

  std::vector<model::PositionUpdate> take_positions(const std::vector<model::SessionId>& ids) {
    std::vector<model::PositionUpdate> positions;
    positions.reserve(ids.size());
    for (const model::SessionId& id : ids) {
      SessionRecord* const* record = find_in(world_.state.sessions, id);
      if (record == nullptr || !std::exchange((*record)->presence.moved, false)) continue;
      if (const auto at = (*record)->coordinates()) positions.push_back({id, *at});
    }
    return positions;
  }

  void send(const Holder& holder, model::RoomUpdate update) {
    update.worker = holder.worker;
    update.epoch = holder.epoch;
    feed_of(*holder.relay).rooms.push_back(std::move(update));
  }

  model::Feed& feed_of(const Relay& relay) { return feeds_[relay.record.name]; }

  World& world_;
  Fleet& fleet_;
  ByName<model::Feed> feeds_;
  std::vector<std::string> closed_;
};

}  // namespace

std::vector<RelayFeed> publish(World& world, bool new_revision) {
  Publication publication(world);
  const bool revised = !world.state.has_unsaved() && (new_revision || publication.has_news());
  if (revised) publication.add_revision();
  if (!world.moved.empty() && (revised || world.clock.now >= world.next_positions)) {
    publication.add_positions();
    world.next_positions = world.clock.now + world.options.position_interval;
  }
  return publication.finish();
}

}  // namespace wilco::control
