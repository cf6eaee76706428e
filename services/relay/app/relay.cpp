#include "services/relay/app/relay.h"

#include <spdlog/spdlog.h>

#include "libs/config/credentials.h"
#include "libs/model/limits.h"

namespace wilco::relay {
namespace {

constexpr Duration kReportsStalledAfter = std::chrono::seconds(5);
constexpr int kSmallReceiveBuffer = 2 << 20;

}  // namespace

Result<std::unique_ptr<Relay>> Relay::start(const RelayOptions& options) {
  auto credentials = config::load_credentials(options.credentials);
  WILCO_TRY(credentials);
  auto relay = std::make_unique<Relay>();
  WILCO_TRY(relay->start_workers(options));
  if (!options.entry_listen.host.empty()) WILCO_TRY(relay->start_entry(options));

  Relay* const self = relay.get();
  const std::lock_guard lock(self->mutex_);
  self->distributor_.emplace(self->workers_,
                             [self](model::Revision revision) { self->on_applied(revision); });
  self->control_ = std::make_unique<ControlLink>(
      *std::move(credentials),
      ControlLink::Callbacks{.hello = [self] { return self->hello(); },
                             .feed = [self](model::Feed feed) { self->on_feed(std::move(feed)); },
                             .connected = [self](bool is_up) { self->on_connected(is_up); },
                             .refused = [self](const Error& error) { self->on_refused(error); }});
  return relay;
}

Status Relay::start_workers(const RelayOptions& options) {
  if (options.listen.port + options.workers - 1 > UINT16_MAX) {
    return invalid_argument("--listen: the last worker's port would be over 65535");
  }
  identity_ = {options.settings.name, crypto::system_random().next<std::uint64_t>(), options.region};
  identity_.extended = true;
  for (std::uint32_t index = 0; index < options.workers; ++index) {
    model::Address listen = options.listen;
    if (listen.port != 0) listen.port = static_cast<std::uint16_t>(listen.port + index);
    const auto resolved = loop::resolve_now(listen);
    WILCO_TRY(resolved);
    auto worker = RelayWorker::start(options.settings, index, resolved->front(), options.xdp_interface);
    WILCO_TRY(worker);
    const model::Address bound = (*worker)->address();
    const auto advertised = advertised_addresses(options, index, bound);
    WILCO_TRY(advertised);
    spdlog::info("worker {} listens on {}; players are given {}", index, to_string(bound),
                 to_string(advertised->front()));
    identity_.workers.push_back(*advertised);
    workers_.push_back(*std::move(worker));
  }
  if (workers_.front()->socket_stats().receive_buffer_bytes < kSmallReceiveBuffer)
    spdlog::info("socket buffers are small; for a busy relay, raise net.core.rmem_max and wmem_max");
  if (!options.xdp_interface.empty()) spdlog::info("voice leaves {} by AF_XDP", options.xdp_interface);
  if (identity_.name.empty()) {
    // The end, as it has the port.
    const std::string address = to_string(identity_.workers.front().front());
    identity_.name = address.substr(address.size() - std::min(address.size(), model::kMaxIdBytes));
  }
  for (const auto& worker : workers_) {
    worker->post([name = identity_.name](Engine& engine, Time /*now*/) { engine.set_name(name); });
  }
  return {};
}

// A worker that control is not told of. It is never given a room, so it redirects every hello.
Status Relay::start_entry(const RelayOptions& options) {
  const auto resolved = loop::resolve_now(options.entry_listen);
  WILCO_TRY(resolved);
  auto worker = RelayWorker::start(options.settings, options.workers, resolved->front());
  WILCO_TRY(worker);
  spdlog::info("the entry port listens on {}", to_string((*worker)->address()));
  workers_.push_back(*std::move(worker));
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
  distributor_->begin_stream();
  const std::lock_guard lock(mutex_);
  model::RelayHello hello = identity_;
  hello.draining = draining_;
  hello.rooms = held_rooms_.list();
  hello.last_revision = last_revision_;
  hello.name_was_refused = name_was_refused_;
  return hello;
}

void Relay::on_feed(model::Feed feed) {
  has_successor_ = feed.has_successor;
  {
    const std::lock_guard lock(mutex_);
    held_rooms_.follow(feed);
    last_revision_ = std::max(last_revision_, feed.revision);
    refusal_.reset();
  }
  distributor_->distribute(std::move(feed));
}

void Relay::on_applied(model::Revision revision) {
  has_synced_ = true;
  const std::lock_guard lock(mutex_);
  if (control_) control_->report({.applied = revision, .draining = draining_});
}

void Relay::on_connected(bool connected) {
  connected_ = connected;
  if (connected) spdlog::info("attached to control as {}", identity_.name);
  distributor_->set_control_lost(!connected);
}

void Relay::on_refused(const Error& error) {
  const std::lock_guard lock(mutex_);
  refusal_ = error;
  name_was_refused_ = name_was_refused_ || error.code == ErrorCode::kAlreadyExists;
}

void Relay::report() {
  reported_at_ = loop::now();
  model::RelayReport report{.applied = distributor_->applied(), .draining = draining_};
  for (const auto& worker : workers_) worker->collect(report);
  report.workers.resize(identity_.workers.size());  // Without the entry port.
  const bool needs_snapshot = distributor_->take_need_for_snapshot();
  const std::lock_guard lock(mutex_);
  held_rooms_.release(report.released);
  control_->report(std::move(report));
  if (needs_snapshot) control_->reconnect();
}

bool Relay::is_serving_anyone() const {
  return std::ranges::any_of(workers_, [](const auto& worker) { return worker->load().connections > 0; });
}

bool Relay::holds_rooms() const {
  const std::lock_guard lock(mutex_);
  return !held_rooms_.empty();
}

Status Relay::health() const {
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    if (workers_[index]->load().stalled)
      return Error{ErrorCode::kUnavailable, fmt::format("worker {} is stalled", index)};
  }
  // Control gives a relay that does not report no rooms.
  if (loop::now() - reported_at_.load() > kReportsStalledAfter)
    return Error{ErrorCode::kUnavailable, "the main loop is stalled"};
  return {};
}

// Losing control later does not make it unready: it still carries its rooms. Nor does it wait for players to
// reach it, since a balancer may send none until it is ready.
Status Relay::readiness() const {
  if (const std::lock_guard lock(mutex_); refusal_)
    return Error{ErrorCode::kUnavailable, "control refuses it: " + refusal_->message};
  if (!has_synced_) return Error{ErrorCode::kUnavailable, "it has not heard from control yet"};
  if (draining_) return Error{ErrorCode::kUnavailable, "it is draining"};
  return health();
}

}  // namespace wilco::relay
