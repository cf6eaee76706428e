#include "services/control/store/store.h"

#include <algorithm>

namespace wilco::control {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr Duration kRenewEvery = std::chrono::milliseconds(500);
constexpr Duration kCompeteEvery = std::chrono::milliseconds(200);
constexpr Duration kMeetEvery = std::chrono::seconds(2);

Error term_ended() { return {ErrorCode::kUnavailable, "control has lost its database or its lead"}; }

}  // namespace

Store::Store(std::string url, std::unique_ptr<Database> database, Candidate self, Listener listener)
    : url_(std::move(url)),
      self_(std::move(self)),
      listener_(std::move(listener)),
      database_(std::move(database)) {}

Store::~Store() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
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
  enqueue([this, room = std::move(room), before, count, done = std::move(done)] {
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
    auto opened = Database::open(url_);
    WILCO_TRY(opened);
    database_ = *std::move(opened);
  }
  if (database_->is_shared() && SteadyClock::now() >= next_meeting_) {
    auto peers = database_->meet_replicas(self_.address);
    WILCO_TRY(peers);
    peers_ = *std::move(peers);
    next_meeting_ = SteadyClock::now() + kMeetEvery;
  }
  if (term_ == 0) return compete();
  return database_->is_shared() ? commit({}) : Status();
}

Status Store::compete() {
  const auto lease = database_->acquire(self_, above_);
  WILCO_TRY(lease);
  if (!lease->won) {
    // A lease at this very address is a former process's, and will run out.
    listener_.follow(lease->address == self_.address ? "" : lease->address, true);
    return {};
  }
  auto rows = database_->load();
  WILCO_TRY(rows);
  term_ = lease->term;
  WILCO_TRY(commit({}));
  listener_.lead(term_, *std::move(rows));
  return {};
}

Status Store::commit(const Batch& batch) {
  const Time started = SteadyClock::now();
  WILCO_TRY(database_->commit(term_, batch));
  // Under a stream of batches, the listener hears of the lease only at each upkeep.
  if (batch.changes.empty()) listener_.leased(database_->is_shared() ? started + kLeaseTime : kNever);
  return {};
}

void Store::fail(const Error& error) {
  term_ = 0;
  database_.reset();
  listener_.failed(error);
  const auto leader = std::ranges::find_if(peers_, listener_.leads);
  if (leader != peers_.end()) listener_.follow(*leader, false);
}

}  // namespace wilco::control
