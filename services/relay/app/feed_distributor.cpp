#include "services/relay/app/feed_distributor.h"

#include "libs/model/feed_size.h"

namespace wilco::relay {
namespace {

constexpr std::size_t kMostQueuedBytes = 16 << 20;
constexpr std::chrono::milliseconds kLookForStallEvery{50};

}  // namespace

void FeedDistributor::begin_stream() {
  const std::lock_guard lock(mutex_);
  ++stream_;
  applied_ = {};
  has_asked_for_snapshot_ = false;
  for (WorkerQueue& queue : queues_) queue = {.bytes = queue.bytes};
}

void FeedDistributor::distribute(model::Feed feed) {
  const std::size_t bytes = model::approximate_size(feed);
  const auto shared = std::make_shared<const model::Feed>(std::move(feed));
  std::unique_lock lock(mutex_);
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    WorkerQueue& queue = queues_[index];
    if (queue.has_missed_feeds) continue;
    while (queue.bytes > kMostQueuedBytes && !workers_[index]->load().stalled)
      has_room_.wait_for(lock, kLookForStallEvery);
    if (queue.bytes > kMostQueuedBytes) {
      queue.has_missed_feeds = true;
      post_control_lost(index, true);
      continue;
    }
    queue.bytes += bytes;
    workers_[index]->post([shared](Engine& engine, Time now) { engine.apply(*shared, now); },
                          [this, index, bytes, stream = stream_, revision = shared->revision] {
                            note_done(index, bytes, stream, revision);
                          });
  }
}

void FeedDistributor::note_done(std::size_t worker, std::size_t bytes, std::uint64_t stream,
                                model::Revision revision) {
  std::unique_lock lock(mutex_);
  queues_[worker].bytes -= bytes;
  has_room_.notify_one();
  if (stream != stream_) return;
  queues_[worker].applied = revision;
  const model::Revision by_all = std::ranges::min(queues_, {}, &WorkerQueue::applied).applied;
  if (std::exchange(applied_, by_all) == by_all) return;
  lock.unlock();
  on_applied_(by_all);
}

void FeedDistributor::set_control_lost(bool lost) {
  const std::lock_guard lock(mutex_);
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    if (!queues_[index].has_missed_feeds) post_control_lost(index, lost);
  }
}

void FeedDistributor::post_control_lost(std::size_t worker, bool lost) {
  workers_[worker]->post(
      [lost](Engine& engine, Time now) { engine.set_control_lost(lost, now, engine.last_feed_at()); });
}

model::Revision FeedDistributor::applied() const {
  const std::lock_guard lock(mutex_);
  return applied_;
}

bool FeedDistributor::take_need_for_snapshot() {
  const std::lock_guard lock(mutex_);
  const auto has_recovered = [](const WorkerQueue& queue) {
    return queue.has_missed_feeds && queue.bytes == 0;
  };
  return std::ranges::any_of(queues_, has_recovered) && !std::exchange(has_asked_for_snapshot_, true);
}

}  // namespace wilco::relay
