#pragma once

#include "clients/bench/common/deployment.h"
#include "clients/bench/common/report.h"
#include "libs/rpc/client.h"

namespace wilco::bench {

using Json = nlohmann::json;

// Servers that hold `factor` times the usual: 200 matches of 50, the room "big" with 500 players in flights
// and a private net of half of them, 500 mutes, 500 bans and 10 keys.
class World {
 public:
  static constexpr const char* kRoom = "big";

  explicit World(int factor);

  static std::string player(int number);
  static Json session(int number);
  Json sessions() const;
  Json nets() const;
  int room_size() const { return 500 * factor_; }

  // `method` is an RPC's name. The fields are as in Protocol Buffers' JSON.
  static std::unique_ptr<rpc::Message> request(const std::string& method, const Json& fields);
  // Throws unless it succeeds and, if it is a write, is applied.
  void call(const rpc::Message& request);
  void call(const std::string& method, const Json& fields) { call(*request(method, fields)); }

  rpc::ControlClient& client() { return client_; }
  Deployment& servers() { return servers_; }

 private:
  void fill();

  int factor_;
  Deployment servers_;
  rpc::ControlClient client_;
};

}  // namespace wilco::bench
