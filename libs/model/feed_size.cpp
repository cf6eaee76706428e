#include "libs/model/feed_size.h"

namespace wilco::model {
namespace {

// For a record's ids, numbers and tags.
constexpr std::size_t kBytesOfRecord = 96;

std::size_t size_of_texts(const std::vector<std::string>& texts) {
  std::size_t bytes = 0;
  for (const std::string& text : texts) bytes += text.size() + 16;
  return bytes;
}

}  // namespace

std::size_t approximate_size(const Session& session) {
  return kBytesOfRecord + session.player.size() + session.callsign.size() + session.team.size() +
         session.formation.size() + size_of_texts(session.blocked_players) +
         (session.transmit_nets ? size_of_texts(*session.transmit_nets) : 0);
}

std::size_t approximate_size(const RoomUpdate& update) {
  std::size_t bytes = kBytesOfRecord * (1 + update.memberships.size() + update.formations.size() +
                                        update.removed_formations.size() + update.ended.size()) +
                      sizeof(PositionUpdate) * update.positions.size();
  for (const Session& session : update.sessions) bytes += approximate_size(session);
  if (update.nets) {
    for (const Net& net : *update.nets)
      bytes += kBytesOfRecord + net.name.size() + size_of_texts(net.members);
  }
  return bytes;
}

std::size_t approximate_size(const Placement& placement) {
  return kBytesOfRecord * (1 + placement.addresses.size());
}

std::size_t approximate_size(const Feed& feed) {
  std::size_t bytes = sizeof feed + size_of_texts(feed.closed_rooms);
  for (const RoomUpdate& update : feed.rooms) bytes += approximate_size(update);
  for (const Placement& placement : feed.placements) bytes += approximate_size(placement);
  return bytes;
}

}  // namespace wilco::model
