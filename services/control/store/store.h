#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "services/control/store/database.h"

namespace wilco::control {

// The thread that talks to the database. It is in one of three states:
//
//   disconnected  It opens the database every 200 ms, and accepts only one that has come of the last it saw.
//   candidate     It tries for the lease every 200 ms, and reports who holds it. On a win it loads the state.
//                 After a disconnection or a restore it lets the last leader go first, which alone knows all
//                 that was written, and stands back for as long as that one refuses the database.
//   leading       It commits batches in order, and renews the lease and checks the database every 500 ms.
//
// Invariant: within a term, the database holds exactly the batches that were reported as saved, and at most
// one more. A commit that failed may yet have happened, so any failure ends the term and disconnects; the
// next term loads whatever is there.
class Store {
 public:
  struct Term {
    std::uint64_t number = 0;
    State state;
    bool follows_restore = false;  // A backup has been restored since this replica's last term.
  };

  // Called on the store's thread.
  struct Listener {
    std::function<void(Term term)> lead;
    std::function<void(Time until)> leased;  // kNever if no other replica can exist.
    // Both are repeated while they hold. An empty address: the lease is a process's that has gone.
    std::function<void(const std::string& address, bool database_up)> follow;
    std::function<void(const Error& error)> failed;
    // Asked while the database cannot say: does the replica at this address lead?
    std::function<bool(const std::string& address)> leads;
    // Asked when the database is back: has that replica found it to lack what it wrote?
    std::function<bool(const std::string& address)> is_ahead;
  };

  Store(std::string url, std::unique_ptr<Database> database, Candidate self, Listener listener);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() { stop(); }

  // Finishes what is queued, and gives up the lease.
  void stop();

  // `done` is called on the store's thread, with an error if `term` has ended.
  void save(std::uint64_t term, Batch batch, std::function<void(Status)> done);
  // If too many reads are waiting, `done` is called at once, with an error.
  void read_audit(std::string room, std::int64_t before, std::size_t count,
                  std::function<void(Result<std::vector<AuditEntry>>)> done);

  // Ends the present term, and competes for one above `term`.
  void resign(std::uint64_t term);

  // The latest seen. From any thread.
  Lineage lineage() const;

 private:
  void run();
  void enqueue(std::function<void()> job);
  Status keep_up();
  bool defers_to_last_leader();
  Status compete();
  Result<State> load(std::uint64_t term);
  Status commit(const Batch& batch);
  void note_lineage();
  void follow(const std::string& address, bool database_up);
  void fail(const Error& error);

  const std::string url_;
  const Candidate self_;
  const Listener listener_;

  std::unique_ptr<Database> database_;  // Null while disconnected.
  std::uint64_t term_ = 0;              // Zero while not leading.
  std::uint64_t above_ = 0;
  bool led_last_ = false;    // As far as it knows. The replica then still has that term's state in memory.
  bool restored_ = false;    // Since it last led or followed.
  bool has_doubts_ = false;  // It has been disconnected, and has not asked its peers since.
  std::vector<std::string> peers_;
  Time next_upkeep_{};
  Time next_meeting_{};
  Time compete_from_{};
  std::atomic<int> waiting_reads_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> jobs_;
  Lineage lineage_;  // Written only by the store's thread.
  bool stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace wilco::control
