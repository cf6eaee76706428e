#pragma once

#include "services/control/app/forwarder.h"
#include "services/control/app/leader.h"
#include "services/control/app/server.h"

namespace wilco::control {

// This process's part: it leads, forwards to the replica that does, or has nobody to turn to.
class Replica {
 public:
  // `fatal` is called, on the loop, if it cannot go on.
  Replica(const Settings& settings, const Trust& trust, Server& server, Metrics& metrics,
          std::function<void(const Error&)> fatal);

  // Both on the main thread. The loop runs in between, on a thread of its own.
  void start(std::unique_ptr<Database> database);
  void stop();

  // From any thread.
  Status health() const;
  Status readiness() const;

 private:
  Store::Listener listener();
  void handle(const CallPtr& call);
  void work();
  void show_role();
  void lead(std::uint64_t term, std::vector<Row> rows);
  void follow(const std::string& address, bool database_up);
  void lose_database(const Error& error);
  std::shared_ptr<grpc::Channel> channel_to(const std::string& address) const;

  const Settings& settings_;
  const Trust& trust_;
  Server& server_;
  Metrics& metrics_;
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
  Time next_certificate_;
  bool stopping_ = false;

  std::atomic<bool> ready_ = false;
  std::atomic<Time> worked_at_;
  std::thread thread_;
};

}  // namespace wilco::control
