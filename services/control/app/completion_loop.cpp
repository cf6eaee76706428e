#include "services/control/app/completion_loop.h"

#include <grpcpp/alarm.h>

namespace wilco::control {
namespace {

using Completion = std::function<void(bool)>;

constexpr int kEventsPerRound = 128;
constexpr Duration kLongestRound = std::chrono::milliseconds(20);
constexpr Duration kLongestWait = std::chrono::milliseconds(100);

}  // namespace

void* CompletionLoop::tag(std::function<void(bool ok)> done) {
  ++outstanding_;
  return new Completion(std::move(done));
}

void CompletionLoop::discard(void* tag) {
  delete static_cast<Completion*>(tag);
  --outstanding_;
}

void CompletionLoop::post(std::function<void()> task) {
  const auto alarm = std::make_shared<grpc::Alarm>();
  alarm->Set(queue(), gpr_time_0(GPR_CLOCK_MONOTONIC),
             tag([alarm, task = std::move(task)](bool /*ok*/) { task(); }));
}

void CompletionLoop::stop() {
  post([this] { stopping_ = true; });
}

void CompletionLoop::run(const Hooks& hooks) {
  void* tag = nullptr;
  bool ok = false;
  for (Time due = kNever; !stopping_ || outstanding_ > 0; due = hooks.after_events()) {
    const Duration wait = std::min(kLongestWait, due - std::chrono::steady_clock::now());
    gpr_timespec deadline =
        gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_nanos(wait.count(), GPR_TIMESPAN));
    Time round_ends = kNever;
    for (int count = 0; count < kEventsPerRound && std::chrono::steady_clock::now() < round_ends; ++count) {
      if (queue_->AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) break;
      if (count == 0) round_ends = std::chrono::steady_clock::now() + kLongestRound;
      hooks.before_event();
      (*static_cast<Completion*>(tag))(ok);
      discard(tag);
      deadline = gpr_time_0(GPR_CLOCK_MONOTONIC);
    }
  }
  queue_->Shutdown();
  while (queue_->Next(&tag, &ok)) discard(tag);
}

}  // namespace wilco::control
