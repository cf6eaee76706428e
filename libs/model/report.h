#pragma once

// What a relay tells control.

#include <string>
#include <vector>

#include "libs/model/address.h"
#include "libs/model/ids.h"

namespace wilco::model {

struct HeldRoom {
  std::string room;
  std::uint32_t worker = 0;
  Epoch epoch{};
};

// The first message of each stream to control.
struct RelayHello {
  std::string name;
  std::uint64_t instance = 0;  // Random for each start of the process.
  std::string region;
  std::vector<std::vector<Address>> workers;  // Each worker's advertised addresses.
  std::vector<HeldRoom> rooms;                // What it is serving already.
  bool draining = false;
  bool takes_memberships = true;  // Else it is sent the whole table for each. A fleet may mix versions.
  // False from a 0.2.0 relay. It takes shared nets, updates in pieces and probe addresses, and reports
  // hellos, uplinks, redirects and stranded rooms.
  bool extended = false;
  Revision last_revision{};       // The highest that any leader has sent to this process.
  bool name_was_refused = false;  // Control has told it that another process has its name.
};

struct LinkQuality {
  std::uint16_t round_trip_ms = 0;
  std::uint8_t uplink_loss_percent = 0;
  std::uint8_t downlink_loss_percent = 0;
  bool over_tcp = false;
};

// Plain data, so that a worker can queue it without allocating. A full queue drops events; kLinkQuality,
// sent every 5 s for each connected session, puts right who is connected.
struct SessionEvent {
  enum class Kind : std::uint8_t {
    kConnected,
    kDisconnected,
    kTransmissionStarted,
    kTransmissionEnded,
    kLinkQuality,
  };
  Kind kind = Kind::kConnected;
  SessionId session;
  Epoch epoch{};  // Of the room on this relay: during a move, two relays report on one session.
  NetKey net{};
  LinkQuality quality;
};

struct WorkerLoad {
  float busy = 0;  // The share of recent time spent working, 0 to 1.
  std::uint32_t connections = 0;
  bool full = false;
  bool stalled = false;
  // Counts since the process began. A hello shows that players' packets arrive; an uplink, which follows a
  // handshake, shows that the replies do too.
  std::uint64_t hellos = 0;   // Genuine ones, whatever the answer.
  std::uint64_t uplinks = 0;  // Authentic packets on connections.
};

struct RelayReport {
  Revision applied{};               // No frame sent from now on follows an earlier state.
  std::vector<WorkerLoad> workers;  // Empty in a report that only acknowledges.
  std::vector<SessionEvent> events;
  std::vector<HeldRoom> released;  // Handed over, and no longer served here.
  bool draining = false;
  std::vector<HeldRoom> stranded;       // Being handed over, with live clients who do not get there.
  std::vector<std::string> redirected;  // Rooms for which a hello was sent elsewhere since the last report.
};

}  // namespace wilco::model
