#pragma once

#include <grpcpp/completion_queue.h>

#include <atomic>
#include <functional>
#include <memory>

#include "libs/model/basics.h"

namespace wilco::control {

// gRPC's completion queue as an event loop. Calls, streams and the core all live on its one thread, so
// they need no locks.
class CompletionLoop {
 public:
  struct Hooks {
    std::function<void()> before_event;
    // When nothing more is ready, at least every 100 ms, and by the time that it last returned.
    std::function<Time()> after_events;
  };

  explicit CompletionLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue) : queue_(std::move(queue)) {}

  grpc::ServerCompletionQueue* queue() { return queue_.get(); }

  // For a gRPC operation: `done` runs when that completes. Discard a tag that gRPC will never return.
  void* tag(std::function<void(bool ok)> done);
  void discard(void* tag);

  // From any thread, until stop().
  void post(std::function<void()> task);
  // From any thread. run() returns once every operation has completed.
  void stop();

  void run(const Hooks& hooks);

 private:
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::atomic<std::size_t> outstanding_ = 0;
  bool stopping_ = false;
};

}  // namespace wilco::control
