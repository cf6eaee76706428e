#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "services/control/store/database.h"

namespace wilco::control {

// The thread that talks to the database: it competes for the lease, keeps it, and commits batches. Any
// failure ends the term, since a commit that failed may yet have happened; the next term loads what is there.
class Store {
 public:
  // Called on the store's thread.
  struct Listener {
    std::function<void(std::uint64_t term, std::vector<Row> rows)> lead;
    std::function<void(Time until)> leased;  // kNever if no other replica can exist.
    // Both are repeated while they hold. An empty address: the lease is a process's that has gone.
    std::function<void(const std::string& address, bool database_up)> follow;
    std::function<void(const Error& error)> failed;
    // Asked while the database cannot say: does the replica at this address lead?
    std::function<bool(const std::string& address)> leads;
  };

  Store(std::string url, std::unique_ptr<Database> database, Candidate self, Listener listener);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();  // Finishes what is queued, and gives up the lease.

  // `done` is called on the store's thread, with an error if `term` has ended.
  void save(std::uint64_t term, Batch batch, std::function<void(Status)> done);
  void read_audit(std::string room, std::int64_t before, std::size_t count,
                  std::function<void(Result<std::vector<AuditEntry>>)> done);

  // Ends the present term, and competes for one above `term`.
  void resign(std::uint64_t term);

 private:
  void run();
  void enqueue(std::function<void()> job);
  Status keep_up();
  Status compete();
  Status commit(const Batch& batch);
  void fail(const Error& error);

  const std::string url_;
  const Candidate self_;
  const Listener listener_;

  std::unique_ptr<Database> database_;
  std::uint64_t term_ = 0;  // Zero while not leading.
  std::uint64_t above_ = 0;
  std::vector<std::string> peers_;
  Time next_upkeep_{};
  Time next_meeting_{};

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> jobs_;
  bool stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace wilco::control
