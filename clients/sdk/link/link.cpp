#include "clients/sdk/link/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "clients/sdk/link/locator.h"
#include "clients/sdk/link/talk_sender.h"
#include "libs/model/text.h"

namespace wilco::link {
namespace {

using namespace std::chrono_literals;

constexpr Duration kReconnectingAfter = 4s;
constexpr Duration kBeatLasts = 200ms;
constexpr std::size_t kMaxConnections = 3;

bool is_sound(const wire::Briefing& briefing) {
  return model::is_utf8(briefing.player) && model::is_utf8(briefing.callsign) &&
         std::ranges::all_of(briefing.nets, [](const wire::NetInfo& net) {
           return model::validate(
                      {.id = net.id, .name = net.name, .range_m = net.range_m, .profile = net.profile})
               .ok();
         });
}

}  // namespace

class Link::Impl final : RelayConnection::Handler {
 public:
  Impl(wire::Token token, Observer& observer, Network& network, crypto::Random& random)
      : observer(observer),
        locator(std::move(token), network, random),
        streams(observer),
        talk_sender(connections, observer, random) {}

  RelayConnection* current() const { return connections.empty() ? nullptr : connections.back().get(); }

  void on_datagram(PathId path, Bytes datagram, Time now) {
    if (closed || ending_) return;
    if (wire::has_type(datagram, wire::PacketType::kDownlink)) {
      for (const auto& connection : connections) {
        if (connection->uses(path)) connection->on_datagram(path, datagram, now);
      }
    } else if (wire::has_type(datagram, wire::PacketType::kAnswer)) {
      if (const auto refusal = locator.on_answer(current(), path, datagram, now)) {
        on_close({refusal->reason, refusal->message});
      }
    } else if (wire::has_type(datagram, wire::PacketType::kWelcome)) {
      if (auto handshake = locator.on_welcome(path, datagram, now)) connect(*std::move(handshake), now);
    }
    has_news_ = true;
  }

  void poll(Time now) {
    if (closed) return;
    has_news_ = false;
    if (auto why = locator.gave_up(now)) ending_.emplace(model::CloseReason::kUnreachable, *std::move(why));
    if (ending_) {
      close(ending_->first, ending_->second, now);
      return;
    }
    std::erase_if(connections, [&](const auto& connection) { return now >= connection->drop_at(); });
    for (const auto& connection : connections) connection->poll(now);
    locator.poll(current(), now);
    talk_sender.poll(now);
    streams.poll(now);
    announce(now);
  }

  Time next_deadline() const {
    if (closed) return kNever;
    if (has_news_) return Time{};
    Time deadline =
        std::min({locator.next_deadline(current()), talk_sender.next_deadline(), streams.next_deadline()});
    for (const auto& connection : connections) {
      deadline = std::min({deadline, connection->next_deadline(), connection->drop_at()});
    }
    return connected ? std::min(deadline, heard_at() + kReconnectingAfter) : deadline;
  }

  void close(model::CloseReason reason, std::string_view message, Time now) {
    if (std::exchange(closed, true)) return;
    connected = false;
    connections.clear();
    locator.stop();
    streams.end_all(now);
    observer.on_closed(reason, message);
  }

  Observer& observer;
  Locator locator;
  Streams streams;
  Connections connections;
  TalkSender talk_sender;
  wire::Subscriptions subscriptions;
  bool connected = false;
  bool closed = false;

 private:
  Time heard_at() const {
    Time latest{};
    for (const auto& connection : connections) {
      if (connection->is_briefed()) latest = std::max(latest, connection->heard_at());
    }
    return latest;
  }

  void connect(Search::Handshake handshake, Time now) {
    // The relay drops an older connection of its own when the new one is first used.
    std::erase_if(connections, [&](const auto& old) { return old->epoch() >= handshake.welcome.epoch; });
    if (connections.size() == kMaxConnections) connections.erase(connections.begin());
    for (const auto& old : connections) {
      const bool room_came_back =
          old->relay() == handshake.welcome.relay && old->route().address == handshake.path->route().address;
      if (room_came_back) old->overlap().on_move_done(now);
    }
    Handler& handler = *this;
    connections.push_back(
        std::make_unique<RelayConnection>(SourceId{++sources_}, std::move(handshake), streams, handler, now));
    current()->send_reliably(subscriptions);
  }

  void announce(Time now) {
    const bool reachable = heard_at() != Time{} && now < heard_at() + kReconnectingAfter;
    if (connected && !reachable) {
      connected = false;
      observer.on_reconnecting();
    } else if (reachable && current()->is_briefed() && (!connected || announced_source_ != sources_)) {
      connected = true;
      announced_source_ = sources_;
      observer.on_connected(model::printable(current()->relay()));
    }
  }

  void on_briefing(RelayConnection& connection, wire::Briefing briefing, Time now) {
    if (&connection != current() || !is_sound(briefing)) return;
    if (!connection.is_briefed()) {
      connection.on_briefed();
      locator.on_briefed();
      for (const auto& old : connections) {
        if (old.get() != &connection) old->on_replaced(connection.epoch(), now);
      }
    }
    if (briefing_ == briefing) return;
    briefing_ = std::move(briefing);
    observer.on_briefing(*briefing_);
  }

  void on_message(RelayConnection& connection, wire::MessageType type, Bytes body, Time now) override {
    if (type == wire::MessageType::kBriefing) {
      if (auto briefing = wire::decode<wire::Briefing>(body))
        on_briefing(connection, *std::move(briefing), now);
    } else if (type == wire::MessageType::kFleet) {
      if (const auto fleet = wire::decode<wire::FleetStatus>(body)) {
        connection.on_fleet(*fleet);
        locator.on_fleet(*fleet);
      }
    } else if (type == wire::MessageType::kMove) {
      if (const auto move = wire::decode<wire::Move>(body); move) {
        connection.on_move(*move);
        if (&connection == current()) locator.on_move(*move);
      }
    } else if (type == wire::MessageType::kMoveDone) {
      connection.overlap().on_move_done(now);
    }
  }

  void on_standing(RelayConnection& connection, const wire::FloorStatus& standing) override {
    talk_sender.on_standing(connection, standing);
  }

  void on_close(const wire::Close& record) override {
    std::string message(describe(record.reason));
    if (!record.message.empty()) message = fmt::format("{}: {}", message, model::printable(record.message));
    ending_.emplace(record.reason, std::move(message));
  }

  std::optional<wire::Briefing> briefing_;
  std::optional<std::pair<model::CloseReason, std::string>> ending_;  // Until it is safe to close.
  bool has_news_ = false;
  std::uint32_t sources_ = 0;
  std::uint32_t announced_source_ = 0;
};

Link::Link(wire::Token token, Observer& observer, Network& network, crypto::Random& random)
    : impl_(std::make_unique<Impl>(std::move(token), observer, network, random)) {}

Link::~Link() = default;

void Link::on_path(const Route& route, PathId path, Time now) { impl_->locator.on_path(route, path, now); }

void Link::on_path_refused(PathId path, Time now) {
  for (const auto& connection : impl_->connections) connection->on_path_refused(path, now);
}

void Link::on_datagram(PathId path, Bytes datagram, Time now) { impl_->on_datagram(path, datagram, now); }
void Link::poll(Time now) { impl_->poll(now); }
Time Link::next_deadline() const { return impl_->next_deadline(); }

model::TransmissionId Link::begin_transmission(model::NetKey net, std::string_view text, Time now) {
  return impl_->talk_sender.begin(net, text, now);
}

void Link::send_frame(Bytes payload, Time now, bool last) {
  impl_->talk_sender.send_frame(payload, last, now);
}
void Link::send_silence(Time now) { impl_->talk_sender.send_silence(now); }
void Link::end_transmission(Time now) { impl_->talk_sender.end(now); }

std::optional<Time> Link::frame_boundary_hint(Time now) const {
  const RelayConnection* connection = impl_->current();
  if (connection == nullptr || connection->beat().frames == 0 ||
      now - connection->beat().heard_at > kBeatLasts) {
    return std::nullopt;
  }
  return now + model::kTick - (now - connection->beat().sent_at) % model::kTick;
}

void Link::subscribe(wire::Subscriptions subscriptions, Time now) {
  if (subscriptions == impl_->subscriptions) return;
  impl_->subscriptions = std::move(subscriptions);
  for (const auto& connection : impl_->connections) {
    connection->send_reliably(impl_->subscriptions);
    connection->poll(now);
  }
}

void Link::leave(Time now) {
  impl_->talk_sender.end(now);
  for (const auto& connection : impl_->connections) {
    // Twice, as there will be no one to send it again.
    connection->send(now, wire::Close{model::CloseReason::kLeft});
    connection->send(now, wire::Close{model::CloseReason::kLeft});
  }
  impl_->close(model::CloseReason::kLeft, describe(model::CloseReason::kLeft), now);
}

bool Link::connected() const { return impl_->connected; }

wire::Token Link::refreshed_token() const { return impl_->locator.refreshed_token(); }

LinkStats Link::stats() const {
  LinkStats stats{impl_->talk_sender.frames_sent(), impl_->streams.frames_received()};
  if (const RelayConnection* connection = impl_->current()) {
    stats.round_trip = connection->round_trip();
    stats.downlink_loss_percent = connection->loss_percent();
    stats.listener_loss_percent = connection->listener_loss_percent();
  }
  return stats;
}

}  // namespace wilco::link
