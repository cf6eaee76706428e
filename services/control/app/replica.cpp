#include "services/control/app/replica.h"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <future>

#include "libs/rpc/client.h"
#include "services/control/store/carry_over.h"

namespace wilco::control {
namespace {

constexpr Duration kStalledAfter = std::chrono::seconds(30);

Time steady_now() { return std::chrono::steady_clock::now(); }

}  // namespace

Replica::Replica(const ServerSettings& settings, const Trust& trust, const DatabaseNote& note, Server& server,
                 ControlMetrics& metrics, std::function<void(const Error&)> fatal)
    : settings_(settings),
      trust_(trust),
      note_(note),
      server_(server),
      metrics_(metrics),
      fatal_(std::move(fatal)),
      address_(model::to_string(trust.peer_address(server.port()))),
      worked_at_(steady_now()) {}

void Replica::start(std::unique_ptr<Database> database) {
  store_ = std::make_unique<Store>(settings_.database, std::move(database),
                                   Candidate{rpc::new_request_id(), address_}, listener());
  server_.accept([this](const CallPtr& call) { handle(call); });
  thread_ = std::thread([this] {
    const auto read_clocks = [this] {
      if (leader_) leader_->read_clocks();
    };
    server_.loop().run({read_clocks, [this] {
                          work();
                          return leader_ ? leader_->next_work() : kNever;
                        }});
  });
}

void Replica::stop() {
  std::promise<void> stopped;
  server_.loop().post([&] {
    stopping_ = true;
    leader_.reset();
    forwarder_.reset();
    show_role();
    stopped.set_value();
  });
  stopped.get_future().wait();
  store_->stop();
  server_.shut_down();
  server_.loop().stop();
  thread_.join();
}

Store::Listener Replica::listener() {
  const auto on_loop = [this](auto task) {
    server_.loop().post([this, task = std::move(task)]() mutable {
      if (!stopping_) task();
    });
  };
  const auto asking = [this](const char* health_name) {
    return [this, health_name](const std::string& address) {
      const auto channel = channel_to(address);
      return channel && is_serving(channel, health_name);
    };
  };
  return {
      .lead =
          [=, this](Store::Term term) {
            on_loop([this, won = std::make_shared<Store::Term>(std::move(term))] { lead(std::move(*won)); });
          },
      .leased = [=, this](Time until) { on_loop([this, until] { leased_until_ = until; }); },
      .follow = [=, this](const std::string& address,
                          bool up) { on_loop([this, address, up] { follow(address, up); }); },
      .failed = [=, this](const Error& error) { on_loop([this, error] { lose_database(error); }); },
      .leads = asking(kLeaderHealthName),
      .is_ahead = asking(kAheadOfDatabaseHealthName),
  };
}

std::shared_ptr<grpc::Channel> Replica::channel_to(const std::string& address) const {
  const auto parsed = model::parse_address(address);
  return parsed.ok() ? rpc::open_channel(*parsed, trust_.ca(), trust_.peer_tls_name()) : nullptr;
}

void Replica::handle(const CallPtr& call) {
  call->on_end(
      [this, &ended = *call, began = steady_now()] { metrics_.count_call(ended, steady_now() - began); });
  if (leader_) return leader_->handle(call);
  if (forwarder_) return forwarder_->forward(call);
  call->fail({ErrorCode::kUnavailable, trouble_.empty() ? "no replica leads just now; try again" : trouble_});
}

void Replica::work() {
  const Time now = steady_now();
  worked_at_ = now;
  server_.limit_uploads(now);
  if (leader_ && leader_->is_outdated()) {
    spdlog::warn("a relay knows of term {}, which is later than this leader's", leader_->highest_term_seen());
    store_->resign(leader_->highest_term_seen());
    leader_.reset();
  }
  if (leader_) leader_->work(now > leased_until_);
  if (now >= next_showing_) show_role();
}

void Replica::show_role() {
  next_showing_ = steady_now() + std::chrono::milliseconds(100);
  metrics_.show_state(leader_ ? &leader_->world() : nullptr);
  metrics_.certificate_expiry.Set(trust_.certificate().get()->expires.time_since_epoch().count());
  ready_ = leader_ || forwarder_;
  const bool serving = readiness().ok();
  for (const char* service : {"", "wilco.v1.AdminService", "wilco.v1.GameService", "wilco.v1.RelayService"}) {
    server_.health().set(service, serving);
  }
  server_.health().set(kLeaderHealthName, leader_ && steady_now() < leased_until_);
  server_.health().set(kAheadOfDatabaseHealthName, leader_ && metrics_.database_lost.Value() != 0);
}

void Replica::lead(Store::Term term) {
  if (term.follows_restore && leader_) {
    spdlog::info("a backup has been restored; keeping {} later bans, mutes, kicks, keys and secrets",
                 carry_over(leader_->world().state, term.state));
  }
  leader_.reset();
  forwarder_.reset();
  followed_.clear();
  trouble_.clear();
  malloc_trim(0);  // The last term's state has gone, and its memory is in several threads' arenas.
  spdlog::info("leading in term {}, with {} rooms and {} sessions", term.number, term.state.rooms.size(),
               term.state.sessions.size());
  auto leader = std::make_shared<Leader>(
      Leader::Surroundings{settings_, trust_, methods_, server_.loop(), *store_, metrics_, address_},
      term.number, std::move(term.state));
  if (const Status installed = leader->install_settings(); !installed.ok()) return fatal_(installed.error());
  leader_ = std::move(leader);
  metrics_.database_up.Set(1);
  metrics_.database_lost.Set(0);
  show_role();
}

void Replica::follow(const std::string& address, bool database_up) {
  metrics_.database_up.Set(database_up ? 1 : 0);
  if (database_up) {
    trouble_.clear();
    metrics_.database_lost.Set(0);
  }
  leader_.reset();
  if (std::exchange(followed_, address) == address) return;
  forwarder_.reset();
  if (auto channel = channel_to(address)) {
    spdlog::info("forwarding to the leader at {}", address);
    forwarder_.emplace(server_.loop(), std::move(channel));
  }
  show_role();
}

void Replica::lose_database(const Error& error) {
  // With a damaged database and no state in memory, it has nothing to offer.
  if (error.code == ErrorCode::kInternal && !leader_) return fatal_(error);
  if (std::exchange(trouble_, error.message) != error.message)
    spdlog::error("{}", note_.explain(error).message);
  metrics_.database_up.Set(0);
  metrics_.database_lost.Set(is_database_lost(error) ? 1 : 0);
  if (leader_) leader_->stop_writing(error);
}

Status Replica::health() const {
  if (steady_now() - worked_at_.load() < kStalledAfter) return server_.accepting();
  return Error{ErrorCode::kUnavailable, "the event loop has stalled"};
}

Status Replica::readiness() const {
  WILCO_TRY(trust_.check_certificate());  // No restart would mend it, so health() passes.
  if (ready_) return health();
  return Error{ErrorCode::kUnavailable, "no replica leads"};
}

}  // namespace wilco::control
