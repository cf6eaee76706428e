#include "services/control/core/usage.h"

namespace wilco::control {
namespace {

// One call can change every such record, and the journal then holds each twice.
constexpr std::size_t kRecordBytes = 1024;
constexpr std::size_t kRoomBytes = 4096;  // With its placement, and its counts of writes.
constexpr std::size_t kRestrictionBytes = 480;

// Short strings are held inside their object, and the allocator rounds up the rest.
std::size_t heap_bytes(const std::string& text) {
  return text.size() < 16 ? 0 : (text.size() + 24) / 16 * 16;
}

std::size_t heap_bytes(const std::vector<std::string>& texts) {
  std::size_t bytes = texts.size() * sizeof(std::string);
  for (const std::string& text : texts) bytes += heap_bytes(text);
  return bytes;
}

std::size_t heap_bytes(const model::NetTable& nets) {
  // A net takes more on disk than in memory: its keys are spelt out, and its name may be all escapes.
  constexpr std::size_t kStoredNetBytes = 320;
  std::size_t bytes = nets.size() * kStoredNetBytes;
  for (const model::Net& net : nets)
    bytes += heap_bytes(net.id) + 4 * net.name.size() + heap_bytes(net.members);
  return bytes;
}

template <typename T>
std::size_t heap_bytes(const std::optional<T>& value) {
  return value ? heap_bytes(*value) : 0;
}

std::size_t heap_total(const auto&... parts) { return (heap_bytes(parts) + ...); }

// Ids that are keys of indexes count once for each.
struct RecordSize {
  std::size_t operator()(const RoomRecord& room) const { return kRoomBytes + heap_bytes(room.nets); }
  std::size_t operator()(const SessionRecord& record) const {
    const model::Session& session = record.session;
    return kRecordBytes + 4 * heap_bytes(session.player) + 2 * heap_total(record.room, session.formation) +
           heap_total(session.callsign, session.team, session.transmit_nets, session.blocked_players,
                      record.token_relays, record.request_id, record.owner, record.caller_id);
  }
  std::size_t operator()(const FormationRecord& record) const {
    const model::Formation& formation = record.formation;
    return kRecordBytes + 4 * heap_bytes(formation.id) + 2 * heap_total(formation.parent, formation.anchor);
  }
  std::size_t operator()(const MembershipRecord& record) const {
    return kRecordBytes + 2 * heap_total(record.player, record.net);
  }
  std::size_t operator()(const DepartureRecord& record) const {
    return kRecordBytes + heap_total(record.anchors, record.new_nets);
  }
  std::size_t operator()(const ExpulsionRecord& record) const {
    return kRecordBytes + heap_bytes(record.ended.message);
  }
  std::size_t operator()(const RestrictionRecord& record) const {
    const RestrictionKey& key = record.key;
    return kRestrictionBytes + 3 * heap_total(key.room, key.player, key.room_prefix) +
           heap_total(record.reason, record.actor);
  }
  std::size_t operator()(const auto& /*record*/) const { return 0; }
};

struct RoomName {
  std::string operator()(const RoomRecord& room) const { return room.name; }
  std::string operator()(const RestrictionRecord& record) const {
    return record.key.room.empty() ? record.key.room_prefix + '\n' : record.key.room;
  }
  std::string operator()(const auto& record) const {
    if constexpr (requires { record.room; }) return record.room;
    return {};
  }
};

}  // namespace

std::size_t size_of(const Record& record) { return std::visit(RecordSize{}, record); }

Footprint& Footprint::operator+=(const Footprint& other) {
  bytes += other.bytes;
  sessions += other.sessions;
  rooms += other.rooms;
  return *this;
}

Footprint Usage::of_room(const std::string& room) const {
  const Footprint* found = room::find_in(by_room_, room);
  return found != nullptr ? *found : Footprint{};
}

Footprint Usage::of_prefix(const std::string& prefix) const {
  Footprint sum;
  for (auto at = by_room_.lower_bound(prefix); at != by_room_.end() && at->first.starts_with(prefix); ++at)
    sum += at->second;
  return sum;
}

void Usage::count(const Record& record, int sign) {
  const Footprint change{sign * static_cast<std::int64_t>(size_of(record)),
                         std::holds_alternative<SessionRecord>(record) ? sign : 0,
                         std::holds_alternative<RoomRecord>(record) ? sign : 0};
  if (change.bytes == 0) return;
  const std::string room = std::visit(RoomName{}, record);
  total_ += change;
  growth_[room] += change;
  Footprint& held = by_room_[room];
  held += change;
  if (held.bytes == 0) by_room_.erase(room);
}

}  // namespace wilco::control
