#include "services/control/app/unary_calls.h"

#include <deque>
#include <utility>

#include "libs/rpc/reflection.h"
#include "services/control/app/audit.h"

namespace wilco::control {
namespace {

constexpr Duration kLongestWaitForRelays = std::chrono::seconds(2);
constexpr Duration kAnswerAheadOfDeadline = std::chrono::milliseconds(200);
constexpr std::size_t kMostQueuedCalls = 50'000;

}  // namespace

void UnaryCalls::enqueue(const CallPtr& call, const Method& method, const std::string& key_id) {
  call->read([this, call, &method, key_id](grpc::ByteBuffer* bytes) {
    if (queued_.size() >= kMostQueuedCalls)
      return call->fail({ErrorCode::kUnavailable, "control is overloaded"});
    Job job{call, &method, key_id, rpc::new_message(call->method().input_type()),
            rpc::new_message(call->method().output_type())};
    if (!call->parse(bytes, *job.request)) return;
    job.room = method.room_of(*job.request);
    queued_.push_back(std::move(job));
  });
}

std::vector<AuditEntry> UnaryCalls::run_queued(const std::optional<Error>& refusal) {
  const auto is_read = [](const Job& job) { return job.method->kind == Method::Kind::kRead; };
  std::deque<Job> jobs;  // Reads go first, so that they see only what is on disk.
  for (Job& job : std::exchange(queued_, {})) {
    if (!job.call->is_over()) jobs.insert(is_read(job) ? jobs.begin() : jobs.end(), std::move(job));
  }
  for (Job& job : jobs) {
    const Status status = refusal && !is_read(job) ? *refusal : run(job, !refusal);
    if (!status.ok()) {
      job.call->fail(status.error());
    } else if (is_read(job)) {
      job.call->reply(*job.response);
    } else {
      job.revision = control_.write_revision();
      unsaved_.push_back(std::move(job));
    }
  }
  return audit_;
}

Status UnaryCalls::run(Job& job, bool database_available) {
  World& world = control_.world();
  const KeyRecord* found = find_in(world.state.keys, job.key_id);
  if (found == nullptr || found->revoked)
    return Error{ErrorCode::kUnauthenticated, "the key has been revoked"};
  const KeyRecord key = *found;
  Scope scope{world, key, trust_, address_, database_available};
  const auto handle = [&](World& /*world*/) { return job.method->run(scope, *job.request, *job.response); };
  if (job.method->kind == Method::Kind::kRead) return handle(world);

  if (job.method->kind == Method::Kind::kAuditedWrite) scope.audited.push_back(job.request.get());
  world.caller = {.writer = key.id, .room_prefix = key.room_prefix, .is_operator = key.role == Role::kAdmin};
  WILCO_TRY(control_.write(handle));
  for (const Message* part : scope.audited) {
    audit_.push_back({0, world.clock.wall, key.id, job.call->method().name(), job.room, audit_detail(*part)});
  }
  return {};
}

// "Pending" is of more use to a caller than a deadline that passed.
Time UnaryCalls::answer_deadline(const Call& call) const {
  const Clock& clock = control_.world().clock;
  const Duration allowed = WallTime(call.context.deadline()) - clock.wall - kAnswerAheadOfDeadline;
  return clock.now + std::clamp<Duration>(allowed, std::chrono::milliseconds(20), kLongestWaitForRelays);
}

void UnaryCalls::batch_saved() {
  for (const AuditEntry& entry : std::exchange(audit_, {})) log_audit_entry(entry);
  for (Job& job : std::exchange(unsaved_, {})) {
    job.answer_by = answer_deadline(*job.call);
    unanswered_.push_back(std::move(job));
  }
}

void UnaryCalls::batch_failed(const Error& error) {
  audit_.clear();
  for (const Job& job : std::exchange(unsaved_, {})) job.call->fail(error);
}

void UnaryCalls::answer(bool all) {
  std::erase_if(unanswered_, [&](const Job& job) {
    if (job.method->set_state != nullptr) {
      const bool applied = control_.is_applied(job.room, job.revision);
      if (!applied && !all && control_.world().clock.now < job.answer_by) return false;
      if (!applied) metrics_.pending_writes.Increment();
      job.method->set_state(*job.response, applied ? v1::WRITE_STATE_APPLIED : v1::WRITE_STATE_PENDING);
    }
    job.call->reply(*job.response);
    return true;
  });
}

}  // namespace wilco::control
