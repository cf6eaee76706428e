#pragma once

#include <utility>

#include "clients/sdk/capture/uplink.h"
#include "clients/sdk/session/incoming_streams.h"
#include "clients/sdk/session/network_factory.h"

namespace wilco::sdk {

// All that a client has for one room, from join() until the next join() or leave(): the link, the nets, the
// talkers heard there, and the standing of the player's own transmission.
//
// It is connecting until the first briefing, then on, and goes between on and reconnecting as relays fall
// silent and are found again. Disconnected is final: from then on nothing is sent or heard, and it remains
// only to tell the HUD why. Nothing in it outlives the room, so no net or stream of one room can be taken for
// another's.
class JoinedRoom final : public capture::Uplink, link::Observer {
 public:
  // The player's parts that every room shares. They outlive it.
  struct Shared {
    NetworkFactory& networks;
    crypto::Random& random;
    Receiver& receiver;
    EventList& events;
  };

  // What is worth keeping for a later join with the same token.
  struct Memory {
    wire::Token token;  // With the newest relays: those of the first may all have been replaced.
    DefaultNets defaults;
  };

  JoinedRoom(RoomSerial serial, Memory memory, const Shared& shared);
  ~JoinedRoom() override { receiver_.forget_nets(state_.serial); }

  void subscribe(const wire::Subscriptions& subscriptions, Time now);
  void leave(Time now);
  // Names a net that the briefing may not have, for the events of a transmission on it.
  void name_net(const std::string& id);

  void poll(Time now);
  Time next_deadline() const { return link_.next_deadline(); }

  const RoomStatus& state() const { return state_; }
  NetList nets() const { return state_.briefing->nets; }
  link::LinkStats stats() const { return link_.stats(); }
  bool is_open() const { return state_.connection != VoiceState::kDisconnected; }
  bool is_briefed() const { return is_open() && briefed_; }
  Memory memory() const { return {link_.refreshed_token(), state_.defaults}; }
  // The net of the transmission in progress, whether or not it is refused.
  std::optional<model::NetKey> keyed_net() const;

  // If a briefing has come since the last call: the nets whose audience is now another.
  std::optional<NetKeys> take_net_changes() { return std::exchange(net_changes_, std::nullopt); }
  // Makes the room's present defaults the player's, as when they select the default net.
  void take_defaults();
  // Tells the game that this client has ended a transmission on `net`, because its audience changed.
  void refuse(const std::string& net);

  void begin(model::NetKey net, std::string_view text, Time now) override;
  void frame(Bytes payload, bool last, Time now) override;
  void silence(Time now) override;
  void end(Time now) override;
  bool connected() const override { return link_.connected(); }
  model::Floor floor() const override { return floor_; }
  int listener_loss_percent() const override { return link_.stats().listener_loss_percent; }
  std::optional<Time> boundary_hint(Time now) const override { return link_.frame_boundary_hint(now); }

 private:
  void on_connected(std::string_view relay) override;
  void on_reconnecting() override;
  void on_closed(model::CloseReason reason, std::string_view message) override;
  void on_briefing(const wire::Briefing& briefing) override;
  void on_floor(model::TransmissionId transmission, model::Floor floor) override;
  void on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time now) override {
    streams_.start(stream, speaker, nets(), now);
  }
  void on_frame(link::StreamId stream, const link::Frame& frame, Time now) override {
    streams_.frame(stream, frame, now);
  }
  void on_quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now) override {
    streams_.quiet(stream, first, last, now);
  }
  void on_bearing(link::StreamId stream, const link::Bearing& bearing) override {
    streams_.bearing(stream, bearing);
  }
  void on_stream_end(link::StreamId stream, std::int64_t end, Time now) override {
    streams_.end(stream, end, now);
  }

  void show_transmission(bool keyed);

  Receiver& receiver_;
  EventList& events_;
  RoomStatus state_;
  bool briefed_ = false;
  std::optional<NetKeys> net_changes_;
  std::string team_;  // The last that a briefing named.
  IncomingStreams streams_;

  std::map<model::NetKey, std::string> net_ids_;
  std::optional<model::TransmissionId> transmission_;
  std::string net_id_;
  bool keyed_ = false;
  model::Floor floor_ = model::Floor::kUnknown;

  std::unique_ptr<link::Network> network_;
  link::Link link_;
};

}  // namespace wilco::sdk
