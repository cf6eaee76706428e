#pragma once

#include <deque>

#include "services/control/app/methods.h"
#include "services/control/app/metrics.h"
#include "services/control/app/open_calls.h"
#include "services/control/core/control.h"
#include "services/control/store/database.h"

namespace wilco::control {

// Takes each unary call from queued, to run, to stored, to answered. Calls that arrive while a batch is
// being stored wait and make up the next: that is the group commit, and it is why no read ever sees a
// write that is not on disk.
//
// Each key has a queue of its own, and an equal share of each round's time, so a key with many or costly
// calls delays the others by one call at most. A request waits as bytes, and is parsed only when its turn
// comes.
class UnaryCalls {
 public:
  UnaryCalls(Control& control, const OpenCalls& calls, const Trust& trust, std::string address,
             ControlMetrics& metrics)
      : control_(control), calls_(calls), trust_(trust), address_(std::move(address)), metrics_(metrics) {}

  void enqueue(const CallPtr& call, const Method& method, const std::string& key_id);

  bool has_work() const;
  // Runs a round of what is queued, and returns the writes' audit entries. With a refusal, writes fail with
  // it.
  std::vector<AuditEntry> run_queued(const std::optional<Error>& refusal);
  std::size_t batch_bytes() const;
  void batch_saved();
  void batch_failed(const Error& error);

  // Answers the stored writes that are applied or have waited long enough, or with `all`, every one.
  void answer(bool all = false);

 private:
  struct Job {
    CallPtr call;
    const Method* method;
    std::string key_id;
    grpc::ByteBuffer request;
    std::unique_ptr<Message> response;
    std::string room;
    model::Revision revision{};
    Time answer_by{};
  };

  struct Queue {
    std::deque<Job> reads;
    std::deque<Job> writes;
    std::size_t bytes = 0;
    std::uint64_t last_turn = 0;  // Whoever missed a batch because it was full goes first in the next.
  };

  bool can_run(const std::deque<Job>& waiting) const;
  void take_turns(std::deque<Job> Queue::* kind, Duration time, const std::optional<Error>& refusal);
  void start(Job job, const std::optional<Error>& refusal);
  Status run(Job& job, const Message& request, bool database_available);
  Time answer_deadline(const Call& call) const;

  Control& control_;
  const OpenCalls& calls_;
  const Trust& trust_;
  const std::string address_;
  ControlMetrics& metrics_;
  ByName<Queue> queues_;  // By key.
  std::size_t queued_bytes_ = 0;
  std::uint64_t turns_ = 0;
  std::vector<Job> unsaved_;
  std::vector<Job> unanswered_;
  std::vector<AuditEntry> audit_;
  std::size_t audit_bytes_ = 0;
};

}  // namespace wilco::control
