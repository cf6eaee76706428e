#pragma once

#include <condition_variable>

#include "clients/sdk/api/worker.h"
#include "clients/sdk/session/controller.h"
#include "clients/sdk/transport/http_proxy.h"

namespace wilco::sdk {

// Runs a ClientSession on a Worker's thread, with the system's clock, sockets and randomness. Its own methods
// are safe on any other thread, and only the constructor and destructor wait for the worker.
class ThreadedHost final : public SessionHost, NetworkFactory {
 public:
  ThreadedHost(std::shared_ptr<Worker> worker, Exchange& exchange);
  ~ThreadedHost() override;

  void post(Command command) override;
  SessionState state() const override;
  std::optional<Event> take_event(std::chrono::milliseconds timeout);

 private:
  std::unique_ptr<link::Network> make_network(link::Link& link) override;
  void poll();

  std::shared_ptr<Worker> worker_;
  // Read on the game's thread, as the game may be changing the environment at any other time.
  const transport::ProxySettings proxy_ = transport::ProxySettings::from_environment();
  // Only the worker's thread touches these two.
  std::optional<ClientSession> session_;
  std::optional<loop::Timer> timer_;

  mutable std::mutex inbox_mutex_;
  std::condition_variable has_event_;
  EventInbox inbox_;
};

}  // namespace wilco::sdk
