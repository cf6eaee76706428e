#pragma once

#include "services/control/app/forwarder.h"
#include "services/control/app/leader.h"
#include "services/control/app/server.h"
#include "services/control/app/state_dir.h"

namespace wilco::control {

// This process's part among the replicas, as the store reports it. It is in one of three states:
//
//   waiting    It knows of no leader, and fails every call.
//   following  It forwards every call to the replica that holds the lease.
//   leading    It has a Leader. That outlives a loss of the database, read-only, until this replica or
//   another
//              begins a new term: relays still need positions and failover, and revoked keys must stay
//              refused.
//
// Invariant: it has a Leader or a Forwarder, never both. Two replicas may each have a Leader for a moment,
// which is safe because only the lease's holder can commit, and relays follow the higher term.
class Replica {
 public:
  // `fatal` is called, on the loop, if it cannot go on.
  Replica(const ServerSettings& settings, const Trust& trust, const DatabaseNote& note, Server& server,
          ControlMetrics& metrics, std::function<void(const Error&)> fatal);

  // Both on the main thread. The loop runs in between, on a thread of its own.
  void start(std::unique_ptr<Database> database);
  void stop();

  // From any thread.
  Status health() const;
  Status readiness() const;
  // After start().
  Lineage lineage() const { return store_->lineage(); }

 private:
  Store::Listener listener();
  void handle(const CallPtr& call);
  void work();
  void show_role();
  void lead(Store::Term term);
  void follow(const std::string& address, bool database_up);
  void lose_database(const Error& error);
  std::shared_ptr<grpc::Channel> channel_to(const std::string& address) const;

  const ServerSettings& settings_;
  const Trust& trust_;
  const DatabaseNote& note_;
  Server& server_;
  ControlMetrics& metrics_;
  const std::function<void(const Error&)> fatal_;
  const std::string address_;
  const MethodTable methods_;

  std::unique_ptr<Store> store_;
  std::shared_ptr<Leader> leader_;
  std::optional<Forwarder> forwarder_;
  std::string followed_;
  std::string trouble_;  // What is wrong with the database.
  Time leased_until_{};
  Time next_showing_{};
  bool stopping_ = false;

  std::atomic<bool> ready_ = false;
  std::atomic<Time> worked_at_;
  std::thread thread_;
};

}  // namespace wilco::control
