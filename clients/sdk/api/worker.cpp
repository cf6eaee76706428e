#include "clients/sdk/api/worker.h"

#include <future>

#include "wilco/client.h"

namespace wilco::sdk {

Worker::Worker() : wakeup_(loop_, [this] { run_posted(); }), thread_([this] { loop_.run(); }) {}

Worker::~Worker() {
  post([this] { loop_.stop(); });
  thread_.join();
}

void Worker::post(loop::Callback task) {
  {
    const std::scoped_lock lock(mutex_);
    posted_.push_back(std::move(task));
  }
  wakeup_.notify();
}

void Worker::run(const loop::Callback& task) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(task);
  auto done = packaged->get_future();
  post([packaged] { (*packaged)(); });
  done.get();
}

void Worker::run_posted() {
  std::vector<loop::Callback> tasks;
  {
    const std::scoped_lock lock(mutex_);
    tasks.swap(posted_);
  }
  for (const loop::Callback& task : tasks) task();
}

std::shared_ptr<Worker> make_worker() { return std::make_shared<Worker>(); }

}  // namespace wilco::sdk
