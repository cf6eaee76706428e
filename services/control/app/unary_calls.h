#pragma once

#include "services/control/app/methods.h"
#include "services/control/app/metrics.h"
#include "services/control/core/control.h"
#include "services/control/store/database.h"

namespace wilco::control {

// Takes each unary call from queued, to run, to stored, to answered. Calls that arrive while a batch is
// being stored wait and make up the next: that is the group commit, and it is why no read ever sees a
// write that is not on disk.
class UnaryCalls {
 public:
  UnaryCalls(Control& control, const Trust& trust, std::string address, Metrics& metrics)
      : control_(control), trust_(trust), address_(std::move(address)), metrics_(metrics) {}

  void enqueue(const CallPtr& call, const Method& method, const std::string& key_id);

  // Runs what is queued, and returns the writes' audit entries. With a refusal, writes fail with it.
  std::vector<AuditEntry> run_queued(const std::optional<Error>& refusal);
  void batch_saved();
  void batch_failed(const Error& error);

  // Answers the stored writes that are applied or have waited long enough, or with `all`, every one.
  void answer(bool all = false);

 private:
  struct Job {
    CallPtr call;
    const Method* method;
    std::string key_id;
    std::unique_ptr<Message> request;
    std::unique_ptr<Message> response;
    std::string room;
    model::Revision revision{};
    Time answer_by{};
  };

  Status run(Job& job, bool database_available);
  Time answer_deadline(const Call& call) const;

  Control& control_;
  const Trust& trust_;
  const std::string address_;
  Metrics& metrics_;
  std::vector<Job> queued_;
  std::vector<Job> unsaved_;
  std::vector<Job> unanswered_;
  std::vector<AuditEntry> audit_;
};

}  // namespace wilco::control
