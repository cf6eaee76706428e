#pragma once

#include <deque>
#include <span>
#include <variant>

#include "clients/game/mirror.h"
#include "clients/game/positions.h"

namespace wilco::game {

// The thread that sends commands in order, keeps the mirror, and restores rooms after an outage.
class Executor {
 public:
  using Request = std::variant<v1::AdmitSessionRequest, v1::SetRoomStateRequest, v1::DeleteRoomRequest,
                               v1::SetNetsRequest, v1::UpdateFormationsRequest, v1::UpdateSessionRequest,
                               v1::RemoveSessionRequest, v1::MutePlayerRequest, v1::UnmutePlayerRequest,
                               v1::KickPlayerRequest, v1::BanPlayerRequest, v1::UnbanPlayerRequest>;

  Executor(config::Credentials credentials, Options options);
  ~Executor();

  Ticket submit(Request request);
  std::vector<Event> poll();
  bool flush(std::chrono::milliseconds timeout);
  Positions& positions() { return positions_; }

 private:
  struct Command {
    Ticket ticket;
    Request request;
  };
  using Outcome = Result<v1::WriteState>;

  void run();
  void track_positions(const Request& request, Ticket ticket);
  void untrack_positions(const Request& request);
  std::vector<Command> take_commands();
  void emit(Event event);
  void end(const Command& command, const Outcome& outcome);
  void note_outage(const Error& error);
  void note_renewal(const std::string& room_name);
  void restore_rooms();
  void restore(const std::string& room_name, const RoomMirror& mirror);
  RoomMirror& room(const std::string& name);

  // Returns only once control has answered, or this is being destroyed.
  Status call(const rpc::Message& request, rpc::Message& response);
  template <typename Response>
  Outcome write(const rpc::Message& request, const std::function<void(const Response&)>& then = {});
  // The same, as the next in the room's sequence. `then` is given the room's mirror too.
  template <typename Response, typename Typed>
  Outcome write_in_sequence(Typed& request, const std::function<void(RoomMirror&, const Response&)>& then);

  void admit(std::span<const Command> joins);
  void take_admission(Ticket ticket, const std::string& room_name, const v1::Admission& admission);
  Outcome execute(Ticket ticket, Request& request);
  Outcome set_room(Ticket ticket, v1::SetRoomStateRequest& request);
  Outcome remove(v1::RemoveSessionRequest& request);
  void forget(const std::string& room_name, const std::string& player);

  const Options options_;
  const std::string caller_id_ = rpc::new_request_id();
  rpc::ControlClient client_;
  std::map<std::string, RoomMirror> rooms_;
  Ticket taken_{};  // The latest command that has left the queue.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Command> queue_;
  std::vector<Event> events_;
  std::uint64_t tickets_ = 0;
  bool busy_ = false;
  bool in_outage_ = false;
  bool restore_due_ = false;
  std::set<std::string> renewed_rooms_;  // Restoring a room fetches its tokens.
  std::atomic<bool> stopping_ = false;

  Positions positions_{client_, options_.position_interval,
                       [this](const Error& error) { note_outage(error); },
                       [this](const std::string& room_name) { note_renewal(room_name); }};
  std::thread thread_{[this] { run(); }};
};

}  // namespace wilco::game
