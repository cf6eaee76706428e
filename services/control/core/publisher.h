#pragma once

#include "services/control/core/feed_queue.h"

namespace wilco::control {

struct RelayFeed {
  std::string relay;
  model::Feed feed;
};

// Turns saved changes into revisions, and those into each relay's feeds.
class Publisher {
 public:
  explicit Publisher(World& world) : world_(world) {}

  // At most one feed for each relay. While changes are unsaved, only positions and heartbeats. `new_revision`
  // starts a revision even if nothing has changed. Call it again as streams drain, for what is still owed.
  std::vector<RelayFeed> publish(bool new_revision);

 private:
  // What belongs to one stream of one relay.
  struct Subscriber {
    FeedQueue rooms;
    std::optional<model::Feed> feed;  // The one being made.
    std::vector<model::Address> entry_addresses;
    std::vector<model::Address> probe_addresses;
    Time fed_at{};
  };

  bool has_news() const;
  void add_revision();
  void follow_streams();
  std::vector<std::string> follow_rooms(Unpublished& news);
  void queue_room(RoomPlacement& placement, const RoomDelta& delta);
  void add_addresses(RelayProcess& relay);
  void add_directory(RelayProcess& relay, bool secrets_changed, const std::vector<std::string>& closed);
  void add_owed_rooms();
  void add_positions();
  std::vector<model::PositionUpdate> take_positions(const std::vector<model::SessionId>& ids);
  std::vector<RelayFeed> finish();

  Subscriber& subscriber_of(const RelayProcess& relay) { return subscribers_[relay.record.name]; }
  model::Feed& feed_of(const RelayProcess& relay);
  // The feed, for something that the relay must acknowledge.
  model::Feed& news_for(RelayProcess& relay);

  World& world_;
  Fleet& fleet_ = world_.fleet;
  ByName<Subscriber> subscribers_;
  std::shared_ptr<const model::NetTable> default_nets_;
};

}  // namespace wilco::control
