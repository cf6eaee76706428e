#pragma once

#include <unordered_map>

#include "services/control/app/event_log.h"
#include "services/control/app/relay_streams.h"
#include "services/control/app/trust.h"
#include "services/control/app/unary_calls.h"
#include "services/control/store/store.h"

namespace wilco::control {

// Drives the core for one term. Destroying it ends every call it has.
class Leader : public std::enable_shared_from_this<Leader> {
 public:
  struct Surroundings {
    const Settings& settings;
    const Trust& trust;
    const MethodTable& methods;
    Loop& loop;
    Store& store;
    Metrics& metrics;
    std::string address;
  };

  Leader(Surroundings around, std::uint64_t term, State stored);
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  ~Leader();

  // Writes what the settings ask for: the first keys and the default nets.
  Status install_settings();

  void handle(const CallPtr& call);
  void read_clocks();
  // After each round of events.
  void work(bool lease_lapsed);
  Time next_work() const { return control_.positions_due(); }
  // For the rest of the term. Reads, positions and failover go on.
  void stop_writing(const Error& cause);

  const World& world() { return control_.world(); }
  // Whether a relay knows of a later term.
  bool is_outdated() const { return control_.highest_term_seen() > term_; }
  std::uint64_t highest_term_seen() const { return control_.highest_term_seen(); }

 private:
  Result<const KeyRecord*> key_of(const Call& call);
  Status dispatch(const CallPtr& call);
  void tick();
  void start_batch();
  void finish_batch(const Status& status);
  void end_streams_of_revoked_keys();
  void publish();

  Surroundings around_;
  const std::uint64_t term_;
  Control control_;
  UnaryCalls unary_{control_, around_.trust, around_.address, around_.metrics};
  RelayStreams relays_{control_, around_.metrics};
  EventLog events_{term_, around_.metrics};
  std::unordered_map<CallPtr, std::string> calls_;  // With the id of each one's key.
  std::optional<Time> saving_since_;
  std::optional<Error> refusal_;
  Time next_tick_{};
  bool lease_lapsed_ = false;
  bool keys_changed_ = false;  // By the batch being saved.
};

}  // namespace wilco::control
