#include "services/relay/app/relay.h"

#include <spdlog/spdlog.h>

#include "libs/config/credentials.h"
#include "libs/model/limits.h"

namespace wilco::relay {

Result<std::unique_ptr<Relay>> Relay::start(const Options& options) {
  auto credentials = config::load_credentials(options.credentials);
  WILCO_TRY(credentials);
  auto relay = std::make_unique<Relay>();
  WILCO_TRY(relay->start_workers(options));
  if (!options.entry_listen.host.empty()) WILCO_TRY(relay->start_entry(options));

  Relay* const self = relay.get();
  const std::lock_guard lock(self->mutex_);
  self->control_ = std::make_unique<ControlLink>(
      *std::move(credentials),
      ControlLink::Callbacks{.hello = [self] { return self->hello(); },
                             .feed = [self](model::Feed feed) { self->on_feed(std::move(feed)); },
                             .connected = [self](bool is_up) { self->on_connected(is_up); }});
  return relay;
}

Status Relay::start_workers(const Options& options) {
  if (options.listen.port + options.workers - 1 > UINT16_MAX) {
    return invalid_argument("--listen: the last worker's port would be over 65535");
  }
  identity_ = {options.settings.name, crypto::system_random().next<std::uint64_t>(), options.region};
  for (std::uint32_t index = 0; index < options.workers; ++index) {
    model::Address listen = options.listen;
    if (listen.port != 0) listen.port = static_cast<std::uint16_t>(listen.port + index);
    const auto resolved = loop::resolve_now(listen);
    WILCO_TRY(resolved);
    auto worker = Worker::start(options.settings, index, resolved->front(), options.xdp_interface);
    WILCO_TRY(worker);
    const model::Address bound = (*worker)->address();
    const auto advertised = advertised_addresses(options, index, bound);
    WILCO_TRY(advertised);
    spdlog::info("worker {} listens on {}; players are given {}", index, to_string(bound),
                 to_string(advertised->front()));
    identity_.workers.push_back(*advertised);
    workers_.push_back(*std::move(worker));
  }
  if (!options.xdp_interface.empty()) spdlog::info("voice leaves {} by AF_XDP", options.xdp_interface);
  if (identity_.name.empty()) {
    // The end, as it has the port.
    const std::string address = to_string(identity_.workers.front().front());
    identity_.name = address.substr(address.size() - std::min(address.size(), model::kMaxIdBytes));
  }
  for (const auto& worker : workers_) {
    worker->post([name = identity_.name](Engine& engine, Time /*now*/) { engine.set_name(name); });
  }
  applied_by_worker_.resize(workers_.size());
  return {};
}

// A worker that control is not told of. It is never given a room, so it redirects every hello.
Status Relay::start_entry(const Options& options) {
  const auto resolved = loop::resolve_now(options.entry_listen);
  WILCO_TRY(resolved);
  auto worker = Worker::start(options.settings, options.workers, resolved->front());
  WILCO_TRY(worker);
  spdlog::info("the entry port listens on {}", to_string((*worker)->address()));
  workers_.push_back(*std::move(worker));
  applied_by_worker_.resize(workers_.size());
  return {};
}

// The link and the workers call each other, so the link goes first, out of the workers' sight.
Relay::~Relay() {
  std::unique_lock lock(mutex_);
  std::unique_ptr<ControlLink> control = std::move(control_);
  lock.unlock();
  control.reset();
  workers_.clear();
}

model::RelayHello Relay::hello() {
  model::RelayHello hello = identity_;
  hello.draining = draining_;
  for (const auto& worker : workers_)
    std::ranges::move(worker->held_rooms(), std::back_inserter(hello.rooms));
  return hello;
}

void Relay::on_feed(model::Feed feed) {
  const auto shared = std::make_shared<const model::Feed>(std::move(feed));
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    workers_[index]->post([shared](Engine& engine, Time now) { engine.apply(*shared, now); },
                          [this, index, shared] { on_applied(index, shared->revision, shared->snapshot); });
  }
}

void Relay::on_applied(std::size_t worker, model::Revision revision, bool must_say) {
  const std::lock_guard lock(mutex_);
  applied_by_worker_[worker] = std::max(applied_by_worker_[worker], revision);
  const model::Revision by_all = std::ranges::min(applied_by_worker_);
  if ((by_all == applied_ && !must_say) || !control_) return;
  applied_ = by_all;
  if (by_all != model::Revision{}) has_synced_ = true;
  control_->report({.applied = applied_, .draining = draining_});
}

void Relay::on_connected(bool connected) {
  connected_ = connected;
  if (connected) spdlog::info("attached to control as {}", identity_.name);
  for (const auto& worker : workers_) {
    worker->post([connected](Engine& engine, Time now) { engine.set_control_lost(!connected, now); });
  }
}

void Relay::report() {
  model::RelayReport report{.draining = draining_};
  for (const auto& worker : workers_) worker->collect(report);
  report.workers.resize(identity_.workers.size());  // Without the entry port.
  const std::lock_guard lock(mutex_);
  report.applied = applied_;
  control_->report(std::move(report));
}

bool Relay::is_serving_anyone() const {
  return std::ranges::any_of(workers_, [](const auto& worker) { return worker->load().connections > 0; });
}

Status Relay::health() const {
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    if (workers_[index]->load().stalled)
      return Error{ErrorCode::kUnavailable, fmt::format("worker {} is stalled", index)};
  }
  return {};
}

// Losing control later does not make it unready: it still carries its rooms.
Status Relay::readiness() const {
  if (!has_synced_) return Error{ErrorCode::kUnavailable, "it has not heard from control yet"};
  if (draining_) return Error{ErrorCode::kUnavailable, "it is draining"};
  return health();
}

}  // namespace wilco::relay
