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
};

struct RelayReport {
  Revision applied{};               // No frame sent from now on follows an earlier state.
  std::vector<WorkerLoad> workers;  // Empty in a report that only acknowledges.
  std::vector<SessionEvent> events;
  std::vector<HeldRoom> released;  // Handed over, and no longer served here.
  bool draining = false;
};

}  // namespace wilco::model
