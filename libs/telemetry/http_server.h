#pragma once

#include <prometheus/collectable.h>

#include <functional>
#include <memory>
#include <vector>

#include "libs/model/address.h"
#include "libs/model/result.h"

struct mg_context;

namespace wilco::telemetry {

// All of these are called on the server's threads. A failed check answers 503 with its message.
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

  std::uint16_t port() const;

 private:
  Endpoints endpoints_;
  std::string host_;
  mg_context* context_ = nullptr;
};

}  // namespace wilco::telemetry
