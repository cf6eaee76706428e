#pragma once

#include <unordered_map>

#include "services/relay/core/context.h"
#include "services/relay/routing/room.h"

namespace wilco::relay {

// A room on this worker: control's state, the seats, and the hand-over when it leaves.
class HostedRoom final : routing::Room::Observer {
 public:
  HostedRoom(Context& context, std::string name, Time now);
  ~HostedRoom() override;

  // True if frames that are waiting to be sent may follow a state that no longer holds.
  bool apply(const model::RoomUpdate& update, Time now);
  // Tells everyone, for good.
  void close(model::CloseReason reason);

  // Makes the seat's candidate its connection.
  void promote(Seat& seat, Time now);
  void disconnect(Seat& seat, Time now);
  void drop_candidate(Seat& seat);
  void subscribe(Connection& connection, wire::Subscriptions subscriptions, Time now);
  // Sends a briefing if it would differ from the last.
  void brief(Connection& connection, Time now);
  void tell_of_fleet(Time now);

  // Sends clients to a newer placement, and serves them until they are all there.
  void hand_over(const model::Placement& placement, Time now);
  // Control no longer speaks of this room here, so what it knows may be stale: it forwards nothing more.
  void freeze(Time now);
  bool is_leaving() const { return phase_ != Phase::kServing; }
  // A client has been heard from. While control is lost, clients are what would tell of a newer placement.
  void witness(Time now);
  // Whether what it knows of the room is still fit to route by.
  bool may_forward(Time now) const;
  bool is_gone(Time now) const { return phase_ == Phase::kLingering && now >= phase_ends_at_; }

  void poll(Time now);
  bool needs_polling() const { return !routing_.is_silent() || is_leaving(); }

  Seat* find_seat(const model::SessionId& id);
  const model::EndedSession* find_ended(const model::SessionId& id) const;
  routing::Room& routing() { return routing_; }
  const std::string& name() const { return name_; }
  model::Epoch epoch() const { return epoch_; }
  model::Placement placement() const;
  bool has_just_arrived(Time now) const;
  void report(model::SessionEvent event) const;

  Hook poll_hook;
  bool has_stale_frames = false;  // The Engine's note.

 private:
  enum class Phase : std::uint8_t { kServing, kHandingOver, kLingering };

  void on_hearing_ended(routing::Member& listener, const routing::Hearing& hearing, Time now) override;
  void on_air_changed(const routing::Transmission& transmission, bool on_air) override;

  void report_presence();
  void update_formations(const model::RoomUpdate& update, std::vector<std::string>& affected_players);
  void end_sessions(const model::RoomUpdate& update, Time now);
  bool put_sessions(const model::RoomUpdate& update, std::vector<std::string>& affected_players, Time now);
  void remove_seats(const std::vector<model::EndedSession>& endings, Time now);
  void send_close(Connection& connection, model::CloseReason reason, std::string_view message);
  void release_connection(Seat& seat);
  void for_each_connection(auto&& visit) {
    for (auto& [id, seat] : seats_) {
      if (seat.connection) visit(*seat.connection);
    }
  }
  wire::Fleet fleet() const { return {context_.is_control_lost(), context_.directory.entry_addresses()}; }

  Context& context_;
  std::string name_;
  model::Epoch epoch_{};
  Time arrived_at_;
  routing::Room routing_;
  std::unordered_map<model::SessionId, Seat> seats_;
  std::vector<model::EndedSession> ended_;  // Oldest first.
  Phase phase_ = Phase::kServing;
  Time phase_ends_at_ = kNever;
  Time hand_over_began_at_{};
  wire::Move move_;
  bool frozen_ = false;
  Time witnessed_since_{};
  Time witnessed_at_{};
};

}  // namespace wilco::relay
