#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "services/relay/app/feed_distributor.h"
#include "services/relay/app/options.h"
#include "services/relay/control_link/control_link.h"
#include "services/relay/control_link/held_rooms.h"
#include "services/relay/worker/relay_worker.h"

namespace wilco::relay {

// The workers, and what passes between them and control.
class Relay {
 public:
  static Result<std::unique_ptr<Relay>> start(const RelayOptions& options);

  Relay() = default;
  ~Relay();

  // Tells control of load and events. Call it a few times a second, from one thread.
  void report();
  void begin_drain() { draining_ = true; }
  bool is_serving_anyone() const;
  bool holds_rooms() const;

  Status health() const;
  Status readiness() const;
  bool is_connected() const { return connected_; }
  // Whether another relay was up to take its rooms when control was last heard.
  bool has_successor() const { return has_successor_; }
  bool is_draining() const { return draining_; }
  const std::vector<std::unique_ptr<RelayWorker>>& workers() const { return workers_; }
  bool is_entry(std::size_t worker) const { return worker == identity_.workers.size(); }

 private:
  Status start_workers(const RelayOptions& options);
  Status start_entry(const RelayOptions& options);
  model::RelayHello hello();
  void on_feed(model::Feed feed);
  void on_applied(model::Revision revision);
  void on_connected(bool connected);
  void on_refused(const Error& error);

  model::RelayHello identity_;
  std::vector<std::unique_ptr<RelayWorker>> workers_;
  std::optional<FeedDistributor> distributor_;
  std::atomic<bool> connected_ = false;
  std::atomic<bool> has_synced_ = false;
  std::atomic<bool> has_successor_ = false;
  std::atomic<bool> draining_ = false;
  std::atomic<Time> reported_at_ = loop::now();

  mutable std::mutex mutex_;  // For the rest.
  HeldRooms held_rooms_;
  model::Revision last_revision_{};
  std::optional<Error> refusal_;  // Until control next takes it.
  bool name_was_refused_ = false;
  std::unique_ptr<ControlLink> control_;
};

}  // namespace wilco::relay
