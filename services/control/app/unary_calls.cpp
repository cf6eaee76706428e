#include "services/control/app/unary_calls.h"

#include <utility>

#include "libs/rpc/message_bytes.h"
#include "libs/rpc/reflection.h"
#include "services/control/app/audit.h"

namespace wilco::control {
namespace {

constexpr Duration kLongestWaitForRelays = std::chrono::seconds(2);
constexpr Duration kAnswerAheadOfDeadline = std::chrono::milliseconds(200);

// Of each round, shared among the keys that are waiting.
constexpr Duration kTimeForReads = std::chrono::milliseconds(20);
constexpr Duration kTimeForWrites = std::chrono::milliseconds(50);
constexpr std::size_t kBytesPerBatch = 32 << 20;

// A small request is always queued: OpenCalls bounds their number.
constexpr std::size_t kSmallRequestBytes = 4096;
constexpr std::size_t kMostQueuedBytesPerKey = 64 << 20;
constexpr std::size_t kMostQueuedBytes = 128 << 20;

}  // namespace

void UnaryCalls::enqueue(const CallPtr& call, const Method& method, const std::string& key_id) {
  call->read([this, call, &method, key_id](grpc::ByteBuffer* bytes) {
    if (bytes == nullptr) return call->fail(rpc::malformed_request(*call->method().input_type()));
    const std::size_t size = bytes->Length();
    Queue& queue = queues_[key_id];
    // Past the total, a key that has nothing large waiting may still queue up to twice that.
    const std::size_t most = queue.bytes < size ? 2 * kMostQueuedBytes : kMostQueuedBytes;
    if (size > kSmallRequestBytes &&
        (queue.bytes + size > kMostQueuedBytesPerKey || queued_bytes_ + size > most))
      return call->fail({ErrorCode::kUnavailable, "too many large requests are waiting; try again"});
    queue.bytes += size;
    queued_bytes_ += size;
    auto& waiting = method.kind == Method::Kind::kRead ? queue.reads : queue.writes;
    waiting.push_back({call, &method, key_id});
    waiting.back().request.Swap(bytes);
  });
}

// A key that leaves its replies unread can still mute and kick.
bool UnaryCalls::can_run(const std::deque<Job>& waiting) const {
  if (waiting.empty()) return false;
  const Job& job = waiting.front();
  const bool is_small_write =
      job.method->kind != Method::Kind::kRead && job.request.Length() <= kSmallRequestBytes;
  return is_small_write || job.call->is_over() || !calls_.is_backed_up(job.key_id);
}

bool UnaryCalls::has_work() const {
  return std::ranges::any_of(queues_, [&](const auto& entry) {
    return can_run(entry.second.reads) || can_run(entry.second.writes);
  });
}

std::size_t UnaryCalls::batch_bytes() const { return control_.world().state.unsaved_bytes() + audit_bytes_; }

std::vector<AuditEntry> UnaryCalls::run_queued(const std::optional<Error>& refusal) {
  take_turns(&Queue::reads, kTimeForReads, refusal);  // First, so that they see only what is on disk.
  take_turns(&Queue::writes, kTimeForWrites, refusal);
  std::erase_if(queues_,
                [](const auto& entry) { return entry.second.reads.empty() && entry.second.writes.empty(); });
  return audit_;
}

void UnaryCalls::take_turns(std::deque<Job> Queue::* kind, Duration time,
                            const std::optional<Error>& refusal) {
  std::vector<Queue*> order;
  for (auto& [key, queue] : queues_) {
    if (can_run(queue.*kind)) order.push_back(&queue);
  }
  std::ranges::sort(order, {}, &Queue::last_turn);
  for (Queue* queue : order) {
    std::deque<Job>& waiting = queue->*kind;
    const Time until = std::chrono::steady_clock::now() + time / order.size();
    do {
      if (kind == &Queue::writes && batch_bytes() >= kBytesPerBatch) return;
      if (kind == &Queue::writes) queue->last_turn = ++turns_;
      Job job = std::move(waiting.front());
      waiting.pop_front();
      queue->bytes -= job.request.Length();
      queued_bytes_ -= job.request.Length();
      if (!job.call->is_over()) start(std::move(job), refusal);
    } while (can_run(waiting) && std::chrono::steady_clock::now() < until);
  }
}

void UnaryCalls::start(Job job, const std::optional<Error>& refusal) {
  const auto request = rpc::new_message(job.call->method().input_type());
  if (!job.call->parse(&job.request, *request)) return;
  job.response = rpc::new_message(job.call->method().output_type());
  job.room = job.method->room_of(*request);
  const bool is_read = job.method->kind == Method::Kind::kRead;
  const Status status = refusal && !is_read ? *refusal : run(job, *request, !refusal);
  if (!status.ok()) return job.call->fail(status.error());
  if (is_read) return job.call->reply(*job.response);
  job.revision = control_.write_revision();
  unsaved_.push_back(std::move(job));
}

Status UnaryCalls::run(Job& job, const Message& request, bool database_available) {
  World& world = control_.world();
  const KeyRecord* found = find_in(world.state.keys, job.key_id);
  if (found == nullptr || found->revoked)
    return Error{ErrorCode::kUnauthenticated, "the key has been revoked"};
  const KeyRecord key = *found;
  Scope scope{world, key, trust_, address_, database_available};
  const auto handle = [&](World& /*world*/) { return job.method->run(scope, request, *job.response); };
  if (job.method->kind == Method::Kind::kRead) return handle(world);

  if (job.method->kind == Method::Kind::kAuditedWrite) scope.audited.push_back(&request);
  world.caller = {.writer = key.id, .room_prefix = key.room_prefix, .is_operator = key.role == Role::kAdmin};
  WILCO_TRY(control_.write(handle));
  for (const Message* part : scope.audited) {
    audit_.push_back({0, world.clock.wall, key.id, job.call->method().name(), job.room, audit_detail(*part)});
    audit_bytes_ += sizeof(AuditEntry) + audit_.back().bytes();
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
  audit_bytes_ = 0;
  for (const AuditEntry& entry : std::exchange(audit_, {})) log_audit_entry(entry);
  for (Job& job : std::exchange(unsaved_, {})) {
    job.answer_by = answer_deadline(*job.call);
    unanswered_.push_back(std::move(job));
  }
}

void UnaryCalls::batch_failed(const Error& error) {
  audit_.clear();
  audit_bytes_ = 0;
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
