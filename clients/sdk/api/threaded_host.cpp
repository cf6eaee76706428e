#include "clients/sdk/api/threaded_host.h"

#include "clients/sdk/transport/link_sockets.h"

namespace wilco::sdk {

ThreadedHost::ThreadedHost(std::shared_ptr<Worker> worker, Exchange& exchange) : worker_(std::move(worker)) {
  NetworkFactory& networks = *this;
  worker_->run([&] {
    session_.emplace(exchange, networks, crypto::system_random());
    timer_.emplace(worker_->loop(), [this] { poll(); });
  });
}

ThreadedHost::~ThreadedHost() {
  worker_->run([this] {
    session_->leave(loop::now());
    timer_.reset();
    session_.reset();
  });
}

void ThreadedHost::post(Command command) {
  worker_->post([this, command = std::move(command)] {
    command(*session_, loop::now());
    poll();
  });
}

std::unique_ptr<link::Network> ThreadedHost::make_network(link::Link& link) {
  return std::make_unique<transport::LinkSockets>(worker_->loop(), link, proxy_, [this] { poll(); });
}

void ThreadedHost::poll() {
  timer_->set(session_->poll(loop::now()));
  const std::scoped_lock lock(inbox_mutex_);
  session_->publish(inbox_);
  if (inbox_.has_event()) has_event_.notify_all();
}

SessionState ThreadedHost::state() const {
  const std::scoped_lock lock(inbox_mutex_);
  return inbox_.state();
}

std::optional<Event> ThreadedHost::take_event(std::chrono::milliseconds timeout) {
  std::unique_lock lock(inbox_mutex_);
  if (timeout.count() > 0) {
    const auto bounded = std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1));
    has_event_.wait_for(lock, bounded, [this] { return inbox_.has_event(); });
  }
  return inbox_.take_event();
}

}  // namespace wilco::sdk
