#pragma once

#include "services/relay/core/context.h"
#include "services/relay/core/frame_limiter.h"
#include "services/relay/core/outgoing_stream.h"
#include "services/relay/core/seat.h"

namespace wilco::relay {

// Carries one room's speech. It turns a talker's records into requests for the floor, and routing's answers
// into the recipients of that talker's stream. A member has at most two streams: the latest, and the one
// before it, which is over. Invariant: a member has a transmission in the Router exactly when its latest
// stream is open.
class Delivery final : public routing::RoutingEvents {
 public:
  // Told when a member goes on or off the air.
  using AirObserver = std::function<void(const routing::Member& talker, bool on_air)>;

  // When and how a talker's record reached the relay.
  struct Arrival {
    Time at;
    bool honours_old_floor = false;  // The room has just come here, and its talkers keep their slots.
  };

  // `router` need not have been constructed yet.
  Delivery(Context& context, routing::Router& router, AirObserver on_air)
      : context_(context), router_(router), on_air_(std::move(on_air)) {}

  // A seat is added before anything else is said of it, and is forgotten before it is destroyed.
  void add(Seat& seat);
  void forget(const Seat& seat, Time now);
  // The talker has gone, in mid-sentence or not.
  void cut(const Seat& seat, Time now);
  // Another client has the seat, and numbers its transmissions in its own way.
  void restart_numbering(const Seat& seat);

  // The cheap checks, made when a record arrives. False, and counted, if it is to go no further.
  bool admit(const Seat& seat, const wire::Voice& voice, Time now);
  bool admit(const Seat& seat, const wire::Silence& silence, Time now);
  // These three take records that have been admitted, if they need to be.
  void forward(const Seat& seat, const wire::Voice& voice, const Arrival& arrival, Time now);
  void forward(const Seat& seat, const wire::Silence& silence, const Arrival& arrival, Time now);
  void forward(const Seat& seat, const wire::Over& over, const Arrival& arrival, Time now);

  // Times out streams. Call it about once a tick, unless is_silent().
  void poll(Time now);
  bool is_silent() const { return streams_.empty(); }
  // Of the member's last record, as in OutgoingStream.
  std::uint8_t teammate_loss_percent(const Seat& seat) const;
  // Records added to downlinks so far.
  std::uint64_t steps() const { return steps_; }

 private:
  struct Press {
    Press(Bundler& bundler, const routing::Member& talker, const wire::Talk& first,
          std::pmr::memory_resource* memory)
        : stream(bundler, talker, first, memory), memory(memory) {}

    OutgoingStream stream;
    std::pmr::memory_resource* memory;
    // What the Router's counts were when its recipients were last known to be right.
    std::uint64_t rule_changes = 0;
    std::uint64_t moves = 0;
    model::Floor last_floor{};  // Once it is over.
  };
  struct FreePress {
    void operator()(Press* press) const {
      std::pmr::polymorphic_allocator<>(press->memory).delete_object(press);
    }
  };
  struct Participant {
    Seat* seat = nullptr;
    std::unique_ptr<Press, FreePress> latest;
    std::unique_ptr<Press, FreePress> previous;
    FrameLimiter limiter;
    // The highest number that its client has used, and whether it has said that that one is over.
    std::optional<model::TransmissionId> newest;
    bool newest_is_over = false;
    std::uint8_t teammate_loss_percent = 0;

    bool is_talking() const { return latest && !latest->stream.is_over(); }
    Press* find(model::TransmissionId id) const;
  };

  void on_hearing_started(routing::MemberIndex talker, routing::MemberIndex listener) override;
  void on_hearing_ended(routing::MemberIndex talker, routing::MemberIndex listener, Time now) override;
  void on_air_changed(routing::MemberIndex talker, bool on_air, Time now) override;

  Subscriber& subscriber_at(routing::MemberIndex index);
  bool is_within_rate(const Seat& seat, const wire::Talk& talk, Time now);
  Press* press_for(Participant& member, const wire::Talk& talk, const Arrival& arrival, Time now);
  Press* start(Participant& member, const wire::Talk& talk, const Arrival& arrival, Time now);
  void finish(Participant& member, std::uint16_t end, Time now);
  bool fan_out(Participant& member, Press& press, const auto& record, Time now);
  bool update_recipients(Press& press, Time now);
  static model::Floor floor_of(const Press& press);
  void tell_floor_status(const Seat& seat, const Press& press, const wire::Talk& talk, Time now);

  Context& context_;
  routing::Router& router_;
  AirObserver on_air_;
  std::vector<Participant> members_;  // By index.
  HookedList<OutgoingStream> streams_;
  std::uint64_t steps_ = 0;
};

}  // namespace wilco::relay
