#pragma once

#include <condition_variable>
#include <mutex>

#include "services/relay/worker/relay_worker.h"

namespace wilco::relay {

// Gives each feed to every worker, and says what all of them have applied.
//
// What waits for a worker is bounded. When one is behind, distribute() blocks, and control holds back in
// turn. A stalled worker must not hold up the others, so it misses feeds instead. It then acknowledges
// nothing and counts control as lost until the next stream's snapshot.
class FeedDistributor {
 public:
  // `on_applied` is called on workers' threads. End those before this goes.
  FeedDistributor(const std::vector<std::unique_ptr<RelayWorker>>& workers,
                  std::function<void(model::Revision)> on_applied)
      : workers_(workers), on_applied_(std::move(on_applied)), queues_(workers.size()) {}

  // These three are for the link's thread. Revisions count afresh in each stream, whose leader may be one
  // that has a lower term.
  void begin_stream();
  void distribute(model::Feed feed);
  void set_control_lost(bool lost);

  model::Revision applied() const;
  // True once, when a worker that missed feeds is running again.
  bool take_need_for_snapshot();

 private:
  struct WorkerQueue {
    std::size_t bytes = 0;
    model::Revision applied{};
    bool has_missed_feeds = false;
  };

  void note_done(std::size_t worker, std::size_t bytes, std::uint64_t stream, model::Revision revision);
  void post_control_lost(std::size_t worker, bool lost);

  const std::vector<std::unique_ptr<RelayWorker>>& workers_;
  const std::function<void(model::Revision)> on_applied_;

  mutable std::mutex mutex_;  // For the rest.
  std::condition_variable has_room_;
  std::vector<WorkerQueue> queues_;
  model::Revision applied_{};
  std::uint64_t stream_ = 0;
  bool has_asked_for_snapshot_ = false;
};

}  // namespace wilco::relay
