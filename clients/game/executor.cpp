#include "clients/game/executor.h"

#include <algorithm>
#include <set>

#include "clients/game/requests.h"
#include "libs/rpc/room_messages.h"

namespace wilco::game {
namespace {

constexpr std::chrono::seconds kAttemptTime{3};
constexpr std::size_t kMostQueuedCommands = 100'000;
constexpr std::size_t kMostJoinsInBatch = 1000;

template <typename... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};

const std::string& room_of(const Executor::Request& request) {
  return std::visit([](const auto& typed) -> const std::string& { return typed.room(); }, request);
}

std::string player_of(const Executor::Request& request) {
  return std::visit(
      [](const auto& typed) -> std::string {
        if constexpr (requires { typed.player(); }) return typed.player();
        if constexpr (requires { typed.session(); }) return typed.session().player();
        return "";
      },
      request);
}

}  // namespace

Executor::Executor(config::Credentials credentials, Options options)
    : options_(std::move(options)), client_(std::move(credentials)) {}

Executor::~Executor() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

Ticket Executor::submit(Request request) {
  const std::lock_guard lock(mutex_);
  const Ticket ticket{++tickets_};
  if (queue_.size() < kMostQueuedCommands) {
    track_positions(request, ticket);
    queue_.push_back({ticket, std::move(request)});
    changed_.notify_all();
  } else {
    events_.push_back({Event::Kind::kFailed, ticket, room_of(request), player_of(request),
                       "100000 commands are waiting for control"});
  }
  return ticket;
}

// At once, so that a move() which follows the command is not lost while the command waits.
void Executor::track_positions(const Request& request, Ticket ticket) {
  const auto track = [&](const v1::Session& session) {
    if (!session.has_position()) return;
    const auto& at = session.position();
    positions_.offer(room_of(request), session.player(), {at.x(), at.y(), at.z()}, ticket);
  };
  std::visit(
      [&](const auto& typed) {
        if constexpr (requires { typed.session(); }) track(typed.session());
        if constexpr (requires { typed.sessions(); }) std::ranges::for_each(typed.sessions(), track);
      },
      request);
}

// Whether the command held or failed, the mirror now says who has a position.
void Executor::untrack_positions(const Request& request) {
  const std::string& name = room_of(request);
  const bool whole_room = std::holds_alternative<v1::SetRoomStateRequest>(request) ||
                          std::holds_alternative<v1::DeleteRoomRequest>(request);
  const auto mirror = rooms_.find(name);
  for (const std::string& player : whole_room ? positions_.players(name) : Ids{player_of(request)}) {
    if (mirror == rooms_.end() || !mirror->second.has_position(player)) positions_.drop(name, player, taken_);
  }
}

std::vector<Event> Executor::poll() {
  const std::lock_guard lock(mutex_);
  return std::exchange(events_, {});
}

bool Executor::flush(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [&] { return queue_.empty() && !busy_; });
}

void Executor::emit(Event event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
}

void Executor::end(const Command& command, const Outcome& outcome) {
  using enum Event::Kind;
  untrack_positions(command.request);
  const Event::Kind kind = !outcome.ok()                         ? kFailed
                           : *outcome == v1::WRITE_STATE_APPLIED ? kApplied
                                                                 : kPending;
  emit({kind, command.ticket, room_of(command.request), player_of(command.request),
        outcome.ok() ? "" : outcome.error().message});
}

void Executor::note_outage(const Error& error) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(in_outage_, true))
    events_.push_back({.kind = Event::Kind::kOutage, .text = error.message});
  if (error.code == ErrorCode::kUnavailable) restore_due_ = true;
  changed_.notify_all();
}

void Executor::note_renewal(const std::string& room_name) {
  const std::lock_guard lock(mutex_);
  renewed_rooms_.insert(room_name);
  changed_.notify_all();
}

void Executor::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock,
                  [&] { return stopping_ || restore_due_ || !queue_.empty() || !renewed_rooms_.empty(); });
    if (stopping_) return;
    const auto renewed = renewed_rooms_.empty() ? decltype(renewed_rooms_)::node_type()
                                                : renewed_rooms_.extract(renewed_rooms_.begin());
    std::vector<Command> commands = restore_due_ || renewed ? std::vector<Command>() : take_commands();
    busy_ = !commands.empty();
    lock.unlock();
    if (renewed) {
      if (const RoomMirror* mirror = room::find_in(rooms_, renewed.value()))
        restore(renewed.value(), *mirror);
    } else if (commands.empty()) {
      restore_rooms();
    } else if (std::holds_alternative<v1::AdmitSessionRequest>(commands.front().request)) {
      admit(commands);
    } else {
      end(commands.front(), execute(commands.front().ticket, commands.front().request));
    }
    lock.lock();
    busy_ = false;
    changed_.notify_all();
  }
}

// One command, or a run of joins of different players to one room.
std::vector<Executor::Command> Executor::take_commands() {
  std::vector<Command> commands;
  std::set<std::string> players;
  for (; !queue_.empty() && commands.size() < kMostJoinsInBatch; queue_.pop_front()) {
    const auto* join = std::get_if<v1::AdmitSessionRequest>(&queue_.front().request);
    const bool extends = join != nullptr && players.size() == commands.size() &&
                         (commands.empty() || join->room() == room_of(commands.front().request)) &&
                         players.insert(join->session().player()).second;
    if (!commands.empty() && !extends) break;
    taken_ = queue_.front().ticket;
    commands.push_back(std::move(queue_.front()));
  }
  return commands;
}

Status Executor::call(const rpc::Message& request, rpc::Message& response) {
  WILCO_TRY(check_utf8(request));
  while (true) {
    Status status = client_.call(request, response, kAttemptTime);
    if (status.ok() || status.error().code != ErrorCode::kUnavailable || stopping_) return status;
    note_outage(status.error());
  }
}

template <typename Response>
Executor::Outcome Executor::write(const rpc::Message& request,
                                  const std::function<void(const Response&)>& then) {
  Response response;
  WILCO_TRY(call(request, response));
  if (then) then(response);
  return response.state();
}

template <typename Response, typename Typed>
Executor::Outcome Executor::write_in_sequence(Typed& request,
                                              const std::function<void(RoomMirror&, const Response&)>& then) {
  const RoomMirror* known = room::find_in(rooms_, request.room());
  request.mutable_sequence()->set_caller_id(caller_id_);
  request.mutable_sequence()->set_number((known != nullptr ? known->writes : 0) + 1);
  return write<Response>(request, [&](const Response& response) {
    RoomMirror& mirror = room(request.room());
    ++mirror.writes;
    then(mirror, response);
  });
}

void Executor::restore(const std::string& room_name, const RoomMirror& mirror) {
  v1::SetRoomStateRequest request = mirror.restore_request();
  request.set_region(options_.region);
  request.set_max_response_bytes(rpc::kAnyResponseBytes);
  request.mutable_sequence()->set_caller_id(caller_id_);
  request.mutable_sequence()->set_number(mirror.writes);
  for (v1::Session& session : *request.mutable_sessions()) {
    const auto at = positions_.latest(room_name, session.player());
    if (at && mirror.has_position(session.player())) rpc::to_proto(*at, *session.mutable_position());
  }
  const Outcome outcome = write<v1::SetRoomStateResponse>(request, [&](const auto& response) {
    for (const v1::Admission& admission : response.admissions()) take_admission({}, room_name, admission);
  });
  if (!outcome.ok()) emit({.kind = Event::Kind::kFailed, .room = room_name, .text = outcome.error().message});
}

void Executor::restore_rooms() {
  v1::ListRoomsRequest probe;
  probe.set_page_size(1);
  v1::ListRoomsResponse answer;
  const bool reached = call(probe, answer).ok();
  {
    const std::lock_guard lock(mutex_);
    restore_due_ = false;
  }
  if (!reached) return;
  for (const auto& [name, mirror] : rooms_) {
    if (stopping_) return;
    restore(name, mirror);
  }
  const std::lock_guard lock(mutex_);
  if (!restore_due_ && std::exchange(in_outage_, false)) events_.push_back({.kind = Event::Kind::kRestored});
}

RoomMirror& Executor::room(const std::string& name) {
  const auto [at, fresh] = rooms_.try_emplace(name, name);
  if (fresh) positions_.keep_alive(name, true);
  return at->second;
}

void Executor::admit(std::span<const Command> joins) {
  v1::BatchAdmitSessionsRequest batch;
  batch.set_room(room_of(joins.front().request));
  batch.set_region(options_.region);
  batch.set_request_id(rpc::new_request_id());
  for (const Command& join : joins)
    *batch.add_sessions() = std::get<v1::AdmitSessionRequest>(join.request).session();
  batch.set_max_response_bytes(rpc::kAnyResponseBytes);
  rpc::Repeated<v1::Admission> admissions;
  const Outcome outcome = write_in_sequence<v1::BatchAdmitSessionsResponse>(
      batch, [&](RoomMirror& /*mirror*/, const auto& response) { admissions = response.admissions(); });
  if (!outcome.ok() && joins.size() > 1 && !stopping_) {  // One bad player must not keep the others out.
    admit(joins.first(joins.size() / 2));
    return admit(joins.subspan(joins.size() / 2));
  }
  for (int i = 0; i < batch.sessions_size(); ++i) {
    if (!outcome.ok()) {
      end(joins[i], outcome);
      continue;
    }
    const v1::Admission& admission = admissions.at(i);
    const bool is_refused = admission.token().empty();
    if (!is_refused) room(batch.room()).admit(batch.sessions(i));
    take_admission(joins[i].ticket, batch.room(), admission);
    end(joins[i], is_refused ? Outcome(Error{ErrorCode::kPermissionDenied, admission.refusal()}) : outcome);
  }
}

void Executor::take_admission(Ticket ticket, const std::string& room_name, const v1::Admission& admission) {
  const std::string& player = admission.player();
  if (admission.token().empty()) {
    forget(room_name, player);
    return emit({Event::Kind::kRefused, ticket, room_name, player, admission.refusal()});
  }
  positions_.confirm(room_name, player, ticket);
  if (room(room_name).take(admission))
    emit({Event::Kind::kToken, ticket, room_name, player, admission.token()});
}

Executor::Outcome Executor::set_room(Ticket ticket, v1::SetRoomStateRequest& request) {
  request.set_region(options_.region);
  request.set_max_response_bytes(rpc::kAnyResponseBytes);
  return write_in_sequence<v1::SetRoomStateResponse>(request, [&](RoomMirror& mirror, const auto& response) {
    mirror.follow(request, response);
    for (const v1::Admission& admission : response.admissions())
      take_admission(ticket, request.room(), admission);
  });
}

// It succeeds where there is no room, and must not make the game keep one.
Executor::Outcome Executor::remove(v1::RemoveSessionRequest& request) {
  if (!rooms_.contains(request.room())) return write<v1::RemoveSessionResponse>(request);
  return write_in_sequence<v1::RemoveSessionResponse>(
      request,
      [&](RoomMirror& /*mirror*/, const auto& /*response*/) { forget(request.room(), request.player()); });
}

void Executor::forget(const std::string& room_name, const std::string& player) {
  for (auto at = rooms_.lower_bound(room_name);
       at != rooms_.end() && (room_name.empty() || at->first == room_name); ++at) {
    at->second.end_session(player);
    positions_.drop(at->first, player, taken_);
  }
}

Executor::Outcome Executor::execute(Ticket ticket, Request& request) {
  const std::string& name = room_of(request);
  const auto ending = [&](const auto& typed) {
    return [&](const auto& /*response*/) { forget(name, typed.player()); };
  };
  const auto follow = [](const auto& typed) {
    return [&](RoomMirror& mirror, const auto& /*response*/) { mirror.follow(typed); };
  };
  return std::visit(
      Overloaded{
          [&](const v1::AdmitSessionRequest& /*typed*/) -> Outcome {
            return Error{ErrorCode::kInternal, "joins go in batches"};
          },
          [&](v1::SetRoomStateRequest& typed) { return set_room(ticket, typed); },
          [&](const v1::DeleteRoomRequest& typed) {
            return write<v1::DeleteRoomResponse>(typed, [&](const auto& /*response*/) {
              rooms_.erase(name);
              positions_.keep_alive(name, false);
            });
          },
          [&](v1::SetNetsRequest& typed) {
            return write_in_sequence<v1::SetNetsResponse>(typed, follow(typed));
          },
          [&](v1::UpdateFormationsRequest& typed) {
            return write_in_sequence<v1::UpdateFormationsResponse>(typed, follow(typed));
          },
          [&](v1::UpdateSessionRequest& typed) {
            return write_in_sequence<v1::UpdateSessionResponse>(
                typed, [&](RoomMirror& mirror, const auto& response) {
                  mirror.follow(typed, response.session());
                  positions_.confirm(name, typed.session().player(), ticket);
                });
          },
          [&](v1::RemoveSessionRequest& typed) { return remove(typed); },
          [&](const v1::KickPlayerRequest& typed) {
            return write<v1::KickPlayerResponse>(typed, ending(typed));
          },
          [&](const v1::BanPlayerRequest& typed) {
            return write<v1::BanPlayerResponse>(typed, ending(typed));
          },
          [&](const v1::UnbanPlayerRequest& typed) { return write<v1::UnbanPlayerResponse>(typed); },
          [&](const v1::MutePlayerRequest& typed) { return write<v1::MutePlayerResponse>(typed); },
          [&](const v1::UnmutePlayerRequest& typed) { return write<v1::UnmutePlayerResponse>(typed); },
      },
      request);
}

}  // namespace wilco::game
