#include "services/control/store/store.h"

#include <algorithm>
#include <utility>

namespace wilco::control {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr Duration kRenewEvery = std::chrono::milliseconds(500);
constexpr Duration kCompeteEvery = std::chrono::milliseconds(200);
constexpr Duration kMeetEvery = std::chrono::seconds(2);
constexpr Duration kExtendEvery = std::chrono::seconds(3);
constexpr Duration kLastLeadersHeadStart = std::chrono::milliseconds(1500);
constexpr Duration kPauseAfterDamage = std::chrono::seconds(5);
constexpr int kMostWaitingReads = 32;  // Commits queue behind them.

Error term_ended() { return {ErrorCode::kUnavailable, "control has lost its database or its lead"}; }

}  // namespace

Store::Store(std::string url, std::unique_ptr<Database> database, Candidate self, Listener listener)
    : url_(std::move(url)),
      self_(std::move(self)),
      listener_(std::move(listener)),
      database_(std::move(database)),
      lineage_(database_->lineage()) {}

void Store::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

Lineage Store::lineage() const {
  const std::lock_guard lock(mutex_);
  return lineage_;
}

void Store::enqueue(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  wake_.notify_one();
}

void Store::save(std::uint64_t term, Batch batch, std::function<void(Status)> done) {
  enqueue([this, term, batch = std::move(batch), done = std::move(done)] {
    if (term != term_) return done(term_ended());
    const Status status = commit(batch);
    done(status);
    if (!status.ok()) fail(status.error());
  });
}

void Store::read_audit(std::string room, std::int64_t before, std::size_t count,
                       std::function<void(Result<std::vector<AuditEntry>>)> done) {
  if (waiting_reads_ >= kMostWaitingReads)
    return done(Error{ErrorCode::kUnavailable, "too many calls are reading the audit log; try again"});
  ++waiting_reads_;
  enqueue([this, room = std::move(room), before, count, done = std::move(done)] {
    --waiting_reads_;
    done(database_ ? database_->audit(room, before, count) : term_ended());
  });
}

void Store::resign(std::uint64_t term) {
  enqueue([this, term] {
    above_ = std::max(above_, term);
    if (term_ > term) return;
    term_ = 0;
    next_upkeep_ = {};
  });
}

void Store::run() {
  while (true) {
    if (SteadyClock::now() >= next_upkeep_) {
      const Status status = keep_up();
      if (!status.ok()) fail(status.error());
      next_upkeep_ = SteadyClock::now() + (term_ != 0 ? kRenewEvery : kCompeteEvery);
    }
    std::unique_lock lock(mutex_);
    if (!wake_.wait_until(lock, next_upkeep_, [&] { return stopping_ || !jobs_.empty(); })) continue;
    if (jobs_.empty()) break;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
  if (term_ != 0) std::ignore = database_->release(term_);  // Failing that, it runs out.
}

Status Store::keep_up() {
  if (!database_) {
    auto opened = Database::open(url_, lineage_);
    WILCO_TRY(opened);
    database_ = *std::move(opened);
    has_doubts_ = !led_last_ && !peers_.empty();
    if (has_doubts_) compete_from_ = SteadyClock::now() + kLastLeadersHeadStart;
  }
  WILCO_TRY(database_->verify());
  note_lineage();
  if (term_ == 0 && (SteadyClock::now() < compete_from_ || defers_to_last_leader())) return {};
  if (database_->is_shared() && SteadyClock::now() >= next_meeting_) {
    auto peers = database_->meet_replicas(self_.address);
    WILCO_TRY(peers);
    peers_ = *std::move(peers);
    next_meeting_ = SteadyClock::now() + kMeetEvery;
  }
  if (term_ == 0) return compete();
  return database_->is_shared() ? commit({}) : Status();
}

bool Store::defers_to_last_leader() {
  if (!has_doubts_) return false;
  const auto ahead = std::ranges::find_if(peers_, listener_.is_ahead);
  has_doubts_ = ahead != peers_.end();
  if (has_doubts_) follow(*ahead, false);
  return has_doubts_;
}

void Store::note_lineage() {
  const Lineage& found = database_->lineage();
  if (found.restored_ms != lineage_.restored_ms) {
    restored_ = true;
    compete_from_ = SteadyClock::now() + (led_last_ ? Duration() : kLastLeadersHeadStart);
  }
  above_ = std::max(above_, found.term);
  const std::lock_guard lock(mutex_);
  lineage_ = found;
}

Status Store::compete() {
  const auto lease = database_->acquire(self_, above_);
  WILCO_TRY(lease);
  if (!lease->won) {
    // A lease at this very address is a former process's, and will run out.
    follow(lease->address == self_.address ? "" : lease->address, true);
    return {};
  }
  auto state = load(lease->term);
  WILCO_TRY(state);
  term_ = lease->term;
  WILCO_TRY(commit({}));
  led_last_ = true;
  listener_.lead({term_, *std::move(state), std::exchange(restored_, false)});
  return {};
}

// The connection is busy meanwhile, so a second one keeps the lease. If that fails, the first commit will
// tell.
Result<State> Store::load(std::uint64_t term) {
  Time extend_at = database_->is_shared() ? SteadyClock::now() + kExtendEvery : kNever;
  return database_->load([&] {
    if (SteadyClock::now() < extend_at) return;
    if (const auto second = Database::open_shared(url_); second.ok()) std::ignore = (*second)->extend(term);
    extend_at = SteadyClock::now() + kExtendEvery;
  });
}

Status Store::commit(const Batch& batch) {
  const Time started = SteadyClock::now();
  WILCO_TRY(database_->commit(term_, batch));
  note_lineage();
  // Under a stream of batches, the listener hears of the lease only at each upkeep.
  if (batch.changes.empty()) listener_.leased(database_->is_shared() ? started + kLeaseTime : kNever);
  return {};
}

void Store::follow(const std::string& address, bool database_up) {
  led_last_ = restored_ = false;
  listener_.follow(address, database_up);
}

void Store::fail(const Error& error) {
  term_ = 0;
  database_.reset();
  if (error.code == ErrorCode::kInternal) compete_from_ = SteadyClock::now() + kPauseAfterDamage;
  listener_.failed(error);
  const auto leader = std::ranges::find_if(peers_, listener_.leads);
  if (leader != peers_.end()) follow(*leader, false);
}

}  // namespace wilco::control
