#pragma once

#include <grpcpp/channel.h>

#include <map>
#include <set>

#include "services/control/app/call.h"

namespace wilco::control {

// Passes calls of every kind to the replica that leads, which checks their keys. Destroying it fails them.
class Forwarder {
 public:
  // Bytes that its calls hold. They share it, as they may end after the forwarder has gone.
  struct Load {
    std::size_t unsent = 0;  // Requests.
    std::map<std::string, std::shared_ptr<std::size_t>>
        unread;  // Replies, for each key that the leader has accepted.
  };

  Forwarder(CompletionLoop& loop, std::shared_ptr<grpc::Channel> leader)
      : loop_(loop), leader_(std::move(leader)) {}
  Forwarder(const Forwarder&) = delete;
  Forwarder& operator=(const Forwarder&) = delete;
  ~Forwarder();

  void forward(const CallPtr& call);

 private:
  CompletionLoop& loop_;
  std::shared_ptr<grpc::Channel> leader_;
  std::shared_ptr<std::set<CallPtr>> calls_ = std::make_shared<std::set<CallPtr>>();
  std::shared_ptr<Load> load_ = std::make_shared<Load>();
};

// A replica serves under this name in the health service while it holds the lease.
inline constexpr const char* kLeaderHealthName = "wilco.leader";
// And under this while it has a term's state in memory, and has found that the database lacks it.
inline constexpr const char* kAheadOfDatabaseHealthName = "wilco.ahead_of_database";

// Blocks for up to a second.
bool is_serving(const std::shared_ptr<grpc::Channel>& replica, const char* health_name);

}  // namespace wilco::control
