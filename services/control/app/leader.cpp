#include "services/control/app/leader.h"

#include <spdlog/spdlog.h>

#include "libs/model/text.h"
#include "services/control/core/keys.h"
#include "services/control/core/nets.h"

namespace wilco::control {
namespace {

constexpr Duration kTickEvery = std::chrono::milliseconds(90);

}  // namespace

Leader::Leader(Surroundings around, std::uint64_t term, State stored)
    : around_(std::move(around)),
      term_(term),
      control_(around_.settings.core, term, std::move(stored), crypto::system_random(),
               std::chrono::steady_clock::now(), std::chrono::system_clock::now()) {}

Leader::~Leader() {
  unary_.answer(true);
  calls_.abort_all({ErrorCode::kUnavailable, "this replica has stopped leading; try again"});
}

Status Leader::install_settings() {
  return control_.write([&](World& world) -> Status {
    for (const auto& [id, role] :
         {std::pair{"admin", Role::kAdmin}, {"game", Role::kGame}, {"relay", Role::kRelay}}) {
      WILCO_TRY(install_key(world, id, role, around_.trust.first_key(id),
                            !around_.settings.own_keys.at(id).empty()));
      if (authenticate(world.state, around_.trust.first_key(id)) == nullptr) {
        spdlog::warn("the key in {}.yaml has been revoked or replaced, so that file no longer works", id);
      }
    }
    return around_.settings.nets ? configure_default_nets(world, *around_.settings.nets) : Status();
  });
}

void Leader::read_clocks() {
  control_.set_time(std::chrono::steady_clock::now(), std::chrono::system_clock::now());
}

Result<const KeyRecord*> Leader::key_of(const Call& call) {
  const std::string_view header = call.header(rpc::kKeyHeader);
  if (!model::equal_ignoring_case(header.substr(0, rpc::kKeyScheme.size()), rpc::kKeyScheme)) {
    return Error{ErrorCode::kUnauthenticated, "no key; send the header \"authorization: Bearer KEY\""};
  }
  const KeyRecord* key = authenticate(control_.world().state, header.substr(rpc::kKeyScheme.size()));
  if (key == nullptr) return Error{ErrorCode::kUnauthenticated, "the key is unknown or has been revoked"};
  return key;
}

void Leader::handle(const CallPtr& call) {
  const Status status = dispatch(call);
  if (!status.ok()) call->fail(status.error());
}

Status Leader::dispatch(const CallPtr& call) {
  const auto found = key_of(*call);
  WILCO_TRY(found);
  const KeyRecord& key = **found;
  const Method* method = around_.methods.find(call->method());
  if (method == nullptr) return Error{ErrorCode::kPermissionDenied, "no key may call this method"};
  WILCO_TRY(method->authorise(key));
  call->identify(key.id);
  WILCO_TRY(calls_.admit(call, key));
  call->check_requests([method, key](const Message& request) { return method->authorise(key, request); });
  call->on_end([leader = weak_from_this(), call] {
    if (const auto self = leader.lock()) self->calls_.note_ended(call);
  });
  if (method->kind == Method::Kind::kStream) {
    method->open({control_.world(), key, relays_, events_, around_.store, around_.loop, around_.metrics},
                 call);
  } else {
    unary_.enqueue(call, *method, key.id);
  }
  return {};
}

void Leader::work(bool lease_lapsed) {
  lease_lapsed_ = lease_lapsed;
  read_clocks();
  relays_.notice_losses();
  if (world().clock.now >= next_tick_) tick();
  if (!saving_since_) start_batch();
  publish();
}

Time Leader::next_work() const {
  const bool has_work = events_.has_work() || (!saving_since_ && unary_.has_work());
  return has_work ? std::chrono::steady_clock::now() : control_.positions_due();
}

void Leader::tick() {
  const Time now = world().clock.now;
  next_tick_ = now + kTickEvery;
  for (const std::string& relay : control_.tick()) relays_.drop(relay, "it is silent");
  calls_.cancel_stalled(now);
  if (saving_since_ && now - *saving_since_ > patience_) {
    stop_writing(
        {ErrorCode::kUnavailable, fmt::format("the database is unavailable: it has not answered for {} s",
                                              patience_ / std::chrono::seconds(1))});
    spdlog::error("{}", refusal_->message);
    around_.metrics.database_up.Set(0);
    around_.store.resign(term_);
  }
}

void Leader::start_batch() {
  Batch batch{.audit = unary_.run_queued(refusal_)};
  if (refusal_) return;
  control_.housekeep();
  batch.changes = control_.take_changes();
  batch.bytes = unary_.batch_bytes();
  if (batch.empty()) return unary_.batch_saved();

  keys_changed_ = std::ranges::any_of(
      batch.changes, [](const Change& c) { return std::holds_alternative<KeyRecord>(c.record); });
  around_.metrics.records_written.Increment(batch.changes.size());
  saving_since_ = std::chrono::steady_clock::now();
  patience_ = batch.patience();
  around_.store.save(term_, std::move(batch),
                     [leader = weak_from_this(), &loop = around_.loop](const Status& status) {
                       loop.post([leader, status] {
                         if (const auto self = leader.lock()) self->finish_batch(status);
                       });
                     });
}

void Leader::finish_batch(const Status& status) {
  if (!saving_since_) return;  // It came too late.
  if (!status.ok()) return stop_writing(status.error());
  around_.metrics.commit_seconds.Observe(
      std::chrono::duration<double>(world().clock.now - *saving_since_).count());
  saving_since_.reset();
  control_.saved();
  unary_.batch_saved();
  if (keys_changed_) calls_.end_streams_of_revoked_keys(world().state);
  relays_.notice_losses();
  publish();
}

void Leader::stop_writing(const Error& cause) {
  refusal_ = Error{ErrorCode::kUnavailable, cause.message};
  saving_since_.reset();
  control_.not_saved();
  unary_.batch_failed(*refusal_);
}

void Leader::publish() {
  relays_.send_feeds(lease_lapsed_);
  unary_.answer();
  events_.append(control_.take_events());
  events_.deliver();
}

}  // namespace wilco::control
