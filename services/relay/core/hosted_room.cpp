#include "services/relay/core/hosted_room.h"

#include <utility>

#include "services/relay/routing/room_changes.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// For this long after a room comes here, talkers who had the floor on its last relay rank above others.
constexpr Duration kOldFloorLasts = 5s;
constexpr std::uint64_t kStepsForARecord = 8;
constexpr std::uint64_t kStepsForABriefedNet = 16;

bool is_on_air(const routing::Member& member) {
  return member.transmission != nullptr && member.transmission->is_on_air();
}

// The loss over two links in a row.
std::uint8_t combined_loss(int first_percent, int second_percent) {
  return static_cast<std::uint8_t>(100 - (100 - first_percent) * (100 - second_percent) / 100);
}

}  // namespace

HostedRoom::HostedRoom(Context& context, std::string name, Time now)
    : context_(context),
      name_(std::move(name)),
      arrived_at_(now),
      delivery_(context, router_,
                [this](const routing::Member& talker, bool on_air) {
                  context_.counters.talkers.add(on_air ? 1 : -1);
                  report_air(talker, on_air);
                }),
      router_(delivery_, &context.memory),
      seats_(context, router_, delivery_,
             [this](model::SessionEvent::Kind kind, const routing::Member& member) {
               report({kind, member.session.id});
             }),
      guard_(context.control),
      hand_over_(context.control),
      budget_(context.round),
      backlog_(context.counters, &context.memory) {
  context_.counters.rooms.add();
}

HostedRoom::~HostedRoom() {
  seats_.for_each_connection([&](const ClientConnection& connection) {
    if (!is_on_air(connection.seat().member)) return;
    context_.counters.talkers.add(-1);
    report_air(connection.seat().member, false);
  });
  context_.counters.rooms.add(-1);
}

bool HostedRoom::apply(const model::RoomUpdate& update, Time now) {
  if (update.epoch < epoch_) return false;
  if (update.epoch > epoch_ || (update.snapshot && guard_.is_disowned())) {
    epoch_ = update.epoch;
    arrived_at_ = now;
    hand_over_.on_room_returned();
    guard_.on_confirmed();
  }

  seats_.end_sessions(update, now);
  const routing::RoomChanges changes = routing::apply_update(router_, update, context_.catalogs, now);
  for (const routing::Member* member : changes.added) seats_.add(*this, *member);
  if (changes.concerns_everyone)
    seats_.for_each_connection([&](ClientConnection& connection) { request_briefing(connection); });
  for (const std::string& player : changes.players) {
    const Seat* seat = seats_.find(router_.roster().find_player(player));
    if (seat != nullptr && seat->connection) request_briefing(*seat->connection);
  }
  if (update.snapshot) report_presence();
  return changes.may_narrow;
}

void HostedRoom::follow(const model::Placement& placement, HandOver::Source source, Time now) {
  if (!hand_over_.on_placement(placement, epoch_, source, now)) return;
  seats_.for_each_connection([&](ClientConnection& connection) {
    connection.set_moved(false);
    if (connection.has_subscribed()) context_.retransmitter.send(connection, hand_over_.move(), now);
  });
}

void HostedRoom::disown(Time now) {
  guard_.on_disowned();
  hand_over_.abandon(now);
}

void HostedRoom::send_fleet_status(Time now) {
  const wire::FleetStatus status = context_.fleet_status();
  seats_.for_each_connection([&](ClientConnection& connection) {
    if (connection.has_subscribed()) context_.retransmitter.send(connection, status, now);
  });
}

// The addresses are missing while control has yet to announce them.
model::Placement HostedRoom::placement() const {
  const model::Placement* known = context_.directory.find_room(name_);
  return known != nullptr && known->epoch == epoch_ ? *known : model::Placement{name_, epoch_};
}

void HostedRoom::before_packet(ClientConnection& connection, Time now) {
  connection.on_heard(now);
  guard_.on_client_heard(now);
  if (connection.seat().connection.get() != &connection) seats_.promote(connection.seat(), now);
}

// A 0.2.0 client that is briefed by the new relay before it has had the move drops this one a second later,
// whoever is still here. So the move is repeated in answer to each packet, and wins that race.
void HostedRoom::after_packet(ClientConnection& connection, Time now) {
  if (!hand_over_.is_handing_over() || !connection.sender().holds(wire::MessageType::kMove)) return;
  connection.sender().retransmit_one();
  context_.retransmitter.send_due(connection, now);
}

std::uint64_t HostedRoom::steps() const {
  const auto datagrams = static_cast<std::uint64_t>(context_.counters.datagrams_out.get());
  return router_.steps() + delivery_.steps() + datagrams * WorkBudget::kStepsForADatagram;
}

void HostedRoom::forward(const Seat& seat, const auto& record, Time arrived_at, Time now) {
  if (record.kType != wire::RecordType::kOver && !guard_.may_forward(now))
    return context_.counters.drop(Drop::kStaleRoom);
  const std::uint64_t before = steps();
  delivery_.forward(seat, record, {arrived_at, now - arrived_at_ < kOldFloorLasts}, now);
  budget_.charge(kStepsForARecord + steps() - before);
}

bool HostedRoom::on_talk(const ClientConnection& connection, const wire::RawRecord& record, Time now) {
  const Seat& seat = connection.seat();
  return wire::visit_record<wire::Voice, wire::Silence, wire::Over>(
      record, [&]<typename Talk>(const Talk& talk) {
        if constexpr (Talk::kType != wire::RecordType::kOver) {
          if (!delivery_.admit(seat, talk, now)) return;
        }
        if (backlog_.empty() && !budget_.is_spent()) return forward(seat, talk, now, now);
        backlog_.push(seat.member.session.id, connection.origin().instance, record, now);
      });
}

void HostedRoom::forward_from_backlog(Time now) {
  const auto entry = backlog_.pop(now);
  const Seat* seat = entry ? find_seat(entry->session) : nullptr;
  if (seat == nullptr || !seat->connection || seat->connection->origin().instance != entry->instance) return;
  wire::visit_record<wire::Voice, wire::Silence, wire::Over>(
      {entry->type, entry->body}, [&](const auto& talk) { forward(*seat, talk, entry->arrived_at, now); });
}

std::uint64_t HostedRoom::work(Time now) {
  const std::uint64_t before = budget_.spent();
  while (has_work() && !budget_.is_spent()) {
    if (!briefing_queue_.empty()) brief(briefing_queue_.front(), now);
    if (!backlog_.empty()) forward_from_backlog(now);
  }
  return budget_.spent() - before;
}

void HostedRoom::on_ping(ClientConnection& connection, const wire::Ping& ping, Time now) {
  const Seat& seat = connection.seat();
  Subscriber& listener = connection.subscriber();
  listener.set_loss_percent(ping.loss_percent);
  const std::uint8_t loss =
      combined_loss(connection.uplink_loss_percent(), delivery_.teammate_loss_percent(seat));
  Bundler::add_pong(listener.downlink(), {.stamp = ping.stamp, .listener_loss_percent = loss}, now);
  listener.queue_reply(context_.bundler, now);

  // A timed mute ends with no word from control.
  if (seat.briefer->said_muted() && !seat.member.is_muted(now)) request_briefing(connection);
  if (ping.round_trip_ms == wire::Ping::kNotMeasured || !connection.take_quality_report(now)) return;
  report({.kind = model::SessionEvent::Kind::kLinkQuality,
          .session = seat.member.session.id,
          .quality = {ping.round_trip_ms, connection.uplink_loss_percent(), listener.loss_percent(),
                      connection.path().carrier == wire::Carrier::kTcp}});
}

void HostedRoom::on_subscriptions(ClientConnection& connection, const wire::Subscriptions& subscriptions,
                                  Time now) {
  const Seat& seat = connection.seat();
  seat.briefer->set_keeps_net_choice(subscriptions.keeps_net_choice);
  if (subscriptions.voice) {
    router_.listen(seat.member.index,
                   {subscriptions.nets_off, routing::BlockList(subscriptions.blocked_players)});
  } else {
    connection.subscriber().cut_off_all(now);
    router_.stop_listening(seat.member.index);
  }
  if (connection.has_subscribed()) return;
  connection.on_subscribed();
  // The first briefing tells a client that it now hears and is heard here, and may leave its old relay.
  if (guard_.may_forward(now)) {
    brief(connection, now);
  } else {
    blocked_by_guard_.push_back(connection);
  }
  context_.retransmitter.send(connection, context_.fleet_status(), now);
  if (hand_over_.is_leaving() && hand_over_.move().epoch > epoch_)
    context_.retransmitter.send(connection, hand_over_.move(), now);
}

void HostedRoom::request_briefing(ClientConnection& connection) {
  if (connection.has_subscribed()) append_once(briefing_queue_, connection);
}

void HostedRoom::brief(ClientConnection& connection, Time now) {
  relay::unlink<AwaitingBriefing>(connection);
  const std::uint64_t before = steps();
  const Seat& seat = connection.seat();
  if (const auto briefing = seat.briefer->next(router_, seat.member, now))
    context_.retransmitter.send(connection, *briefing, now);
  budget_.charge(kStepsForABriefedNet * (1 + router_.roster().catalog().nets().size()) + steps() - before);
}

void HostedRoom::on_moved(ClientConnection& connection, Time now) {
  connection.set_moved(true);
  hand_over_.on_client_moved(now);
  if (hand_over_.is_leaving() && !hand_over_.is_handing_over())
    context_.retransmitter.send(connection, wire::MoveDone{}, now);
}

void HostedRoom::poll(Time now) {
  delivery_.poll(now);
  if (guard_.may_forward(now)) briefing_queue_.splice(briefing_queue_.end(), blocked_by_guard_);
  if (hand_over_.is_handing_over()) poll_hand_over(now);
}

void HostedRoom::poll_hand_over(Time now) {
  HandOver::Stragglers stragglers;
  seats_.for_each_connection([&](const ClientConnection& connection) {
    if (connection.has_moved()) return;
    stragglers.any = true;
    if (connection.is_live(now) && connection.heard_at() > hand_over_.began_at()) stragglers.any_live = true;
  });
  if (!hand_over_.poll(stragglers, now)) return;
  seats_.for_each_connection([&](ClientConnection& connection) {
    if (connection.has_moved()) context_.retransmitter.send(connection, wire::MoveDone{}, now);
  });
}

void HostedRoom::report(model::SessionEvent event) const {
  event.epoch = epoch_;
  context_.outlet.report(event);
}

void HostedRoom::report_air(const routing::Member& talker, bool on_air) const {
  using enum model::SessionEvent::Kind;
  report({.kind = on_air ? kTransmissionStarted : kTransmissionEnded,
          .session = talker.session.id,
          .net = talker.transmission->net_key});
}

// A snapshot comes from a control that may have just started, and know of nobody.
void HostedRoom::report_presence() const {
  seats_.for_each_connection([&](const ClientConnection& connection) {
    const routing::Member& member = connection.seat().member;
    report({model::SessionEvent::Kind::kConnected, member.session.id});
    if (is_on_air(member)) report_air(member, true);
  });
}

}  // namespace wilco::relay
