#pragma once

#include <grpcpp/channel.h>

#include <set>

#include "services/control/app/call.h"

namespace wilco::control {

// Passes calls of every kind to the replica that leads, which checks their keys. Destroying it fails them.
class Forwarder {
 public:
  Forwarder(Loop& loop, std::shared_ptr<grpc::Channel> leader) : loop_(loop), leader_(std::move(leader)) {}
  Forwarder(const Forwarder&) = delete;
  Forwarder& operator=(const Forwarder&) = delete;
  ~Forwarder();

  void forward(const CallPtr& call);

 private:
  Loop& loop_;
  std::shared_ptr<grpc::Channel> leader_;
  std::shared_ptr<std::set<CallPtr>> calls_ = std::make_shared<std::set<CallPtr>>();
  std::shared_ptr<std::size_t> unsent_ = std::make_shared<std::size_t>();
};

// A replica serves under this name in the health service while it holds the lease.
inline constexpr const char* kLeaderHealthName = "wilco.leader";

// Blocks for up to a second.
bool says_it_leads(const std::shared_ptr<grpc::Channel>& replica);

}  // namespace wilco::control
