#pragma once

#include "services/control/app/event_log.h"
#include "services/control/app/relay_streams.h"
#include "services/control/app/trust.h"
#include "services/control/app/unary_calls.h"
#include "services/control/store/store.h"

namespace wilco::control {

// Drives the core for one term. Destroying it ends every call it has. It is in one of three states:
//
//   idle       Memory and the database agree. Queued calls run, and their changes make a batch.
//   saving     That batch is on its way to the database. Calls queue, and nothing of the batch is published.
//   read-only  A batch has failed and is undone in memory. Writes are refused until the term ends, because
//   the
//              database may have the batch all the same. Reads, positions and failover go on.
//
// Invariant: no caller, watcher or relay learns of a change that is not on disk. So a crash takes back
// nothing that anybody has seen.
class Leader : public std::enable_shared_from_this<Leader> {
 public:
  struct Surroundings {
    const ServerSettings& settings;
    const Trust& trust;
    const MethodTable& methods;
    CompletionLoop& loop;
    Store& store;
    ControlMetrics& metrics;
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
  Time next_work() const;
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
  void publish();

  Surroundings around_;
  const std::uint64_t term_;
  Control control_;
  OpenCalls calls_{around_.settings.calls_per_key};
  UnaryCalls unary_{control_, calls_, around_.trust, around_.address, around_.metrics};
  RelayStreams relays_{control_, around_.metrics};
  EventLog events_{term_, around_.settings.watchers_per_key, around_.metrics};
  std::optional<Time> saving_since_;
  Duration patience_{};  // For that batch.
  std::optional<Error> refusal_;
  Time next_tick_{};
  bool lease_lapsed_ = false;
  bool keys_changed_ = false;  // By the batch being saved.
};

}  // namespace wilco::control
