#pragma once

#include <memory>
#include <string>

#include "libs/model/feed.h"

namespace wilco::relay {
class RelayWorker;
struct Counters;
}  // namespace wilco::relay

namespace wilco::testing {

// A real relay worker on a loopback port, in the test's process, with the test as its control. It has one
// room, with the default nets. Each call returns when the relay has applied it.
class LocalRelay {
 public:
  explicit LocalRelay(const std::string& host = "127.0.0.1");
  ~LocalRelay();

  // Gives the session an id if it has none, and a callsign like its player id. Returns its token. Call it
  // again with the same session to change it.
  std::string admit(model::Session& session);
  std::string admit(const std::string& player, const std::string& team = "blue");
  // Fills in the room and its epoch.
  void update(model::RoomUpdate update);

  model::Address address() const;
  const relay::Counters& counters() const;
  relay::RelayWorker& worker() { return *worker_; }

 private:
  void apply(model::Feed feed);

  model::ClusterSecret secret_;
  std::uint64_t revision_ = 0;
  std::unique_ptr<relay::RelayWorker> worker_;
};

}  // namespace wilco::testing
