#pragma once

#include "services/relay/core/hand_over.h"
#include "services/relay/core/seats.h"
#include "services/relay/core/split_brain_guard.h"
#include "services/relay/core/talk_backlog.h"
#include "services/relay/core/work_budget.h"

namespace wilco::relay {

struct HasTimers;
struct HasWork;

// A room on this worker. It owns the room's parts, and passes control's updates and clients' records to them
// at the pace that its WorkBudget allows.
class HostedRoom : public Hook<HasTimers>, public Hook<HasWork> {
 public:
  HostedRoom(Context& context, std::string name, Time now);
  ~HostedRoom();

  // From control.
  // True if frames that are waiting to be sent may follow a state that no longer holds.
  bool apply(const model::RoomUpdate& update, Time now);
  void follow(const model::Placement& placement, HandOver::Source source, Time now);
  // Control no longer speaks of this room here.
  void disown(Time now);
  void send_fleet_status(Time now);

  // From clients.
  void before_packet(ClientConnection& connection, Time now);
  void after_packet(ClientConnection& connection, Time now);
  // A voice, silence or over record. False if it is one of them but malformed.
  bool on_talk(const ClientConnection& connection, const wire::RawRecord& record, Time now);
  void on_ping(ClientConnection& connection, const wire::Ping& ping, Time now);
  void on_subscriptions(ClientConnection& connection, const wire::Subscriptions& subscriptions, Time now);
  void on_moved(ClientConnection& connection, Time now);
  // It is sent one in the room's next turn, if anything has changed.
  void request_briefing(ClientConnection& connection);

  // Does waiting work until this round's budget is spent. Returns the steps that it took.
  std::uint64_t work(Time now);
  bool has_work() const { return !backlog_.empty() || !briefing_queue_.empty(); }
  // Call it about once a tick while it has_timers().
  void poll(Time now);
  bool has_timers() const {
    return !delivery_.is_silent() || hand_over_.is_leaving() || !blocked_by_guard_.empty();
  }

  const std::string& name() const { return name_; }
  model::Epoch epoch() const { return epoch_; }
  model::Placement placement() const;
  const HandOver& hand_over() const { return hand_over_; }
  Seats& seats() { return seats_; }
  Seat* find_seat(const model::SessionId& id) const { return seats_.find(router_.roster().find(id)); }
  Lane<Downlink>& ready_downlinks() { return ready_downlinks_; }
  Lane<PendingHandshake>& waiting_handshakes() { return waiting_handshakes_; }

 private:
  std::uint64_t steps() const;
  void forward(const Seat& seat, const auto& record, Time arrived_at, Time now);
  void forward_from_backlog(Time now);
  void brief(ClientConnection& connection, Time now);
  void poll_hand_over(Time now);
  void report(model::SessionEvent event) const;
  void report_air(const routing::Member& talker, bool on_air) const;
  void report_presence() const;

  Context& context_;
  std::string name_;
  model::Epoch epoch_{};
  Time arrived_at_;
  Lane<Downlink> ready_downlinks_;
  Lane<PendingHandshake> waiting_handshakes_;
  Delivery delivery_;
  routing::Router router_;
  Seats seats_;
  SplitBrainGuard guard_;
  HandOver hand_over_;
  WorkBudget budget_;
  TalkBacklog backlog_;
  HookedList<ClientConnection, AwaitingBriefing> briefing_queue_;
  HookedList<ClientConnection, AwaitingBriefing> blocked_by_guard_;
};

}  // namespace wilco::relay
