#pragma once

#include <prometheus/collectable.h>

#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "libs/model/address.h"
#include "libs/model/result.h"

struct MHD_Connection;
struct MHD_Daemon;

namespace wilco::telemetry {

// All of these are called on the server's thread. A failed check answers 503 with its message.
struct Endpoints {
  std::vector<std::shared_ptr<prometheus::Collectable>> metrics;
  std::function<Status()> health;
  std::function<Status()> readiness;
};

// Serves /metrics (with the process's CPU time and memory added), /healthz and /readyz until destroyed.
class HttpServer {
 public:
  // Fails, naming the address and the cause, if it cannot listen.
  static Result<std::unique_ptr<HttpServer>> start(const model::Address& address, Endpoints endpoints);

  explicit HttpServer(Endpoints endpoints) : endpoints_(std::move(endpoints)) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  std::uint16_t port() const { return port_; }

 private:
  Endpoints endpoints_;
  std::uint16_t port_ = 0;
  std::deque<MHD_Connection*> connections_;  // Oldest first.
  MHD_Daemon* daemon_ = nullptr;
  std::jthread thread_;
};

}  // namespace wilco::telemetry
