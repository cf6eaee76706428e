#pragma once

#include <set>

#include "clients/sdk/session/event_inbox.h"
#include "clients/sdk/session/local_speakers.h"
#include "clients/sdk/session/transmitter.h"

namespace wilco::sdk {

// The engine of one client. What is the player's (settings, Transmitter, Receiver, local speech) lasts as
// long as the client, and what is a room's is in its JoinedRoom.
//
// It has no clock, thread or socket, and belongs to one thread. After any other method, after input to a
// link, and at the time that poll() returned, its host calls poll() and then publish().
class ClientSession {
 public:
  // The references outlive it.
  ClientSession(Exchange& exchange, NetworkFactory& networks, crypto::Random& random);
  ClientSession(const ClientSession&) = delete;
  ClientSession& operator=(const ClientSession&) = delete;

  // Each takes the next RoomSerial. Call leave() before the destructor, or the relay is not told.
  void join(wire::Token token, Time now);
  void leave(Time now);

  void change_settings(const std::function<void(Settings&)>& change, Time now);
  void set_blocked_players(std::vector<std::string> players, Time now);
  void set_nets_off(std::vector<model::NetKey> nets, Time now);
  void play_on_net(capture::QueuedSpeech speech, const std::string& net, const LocalTalker& talker);
  void cancel(SpeechId speech, Time now);
  Transmitter& transmitter() { return transmitter_; }
  Receiver& receiver() { return receiver_; }

  // Does what is due, and returns when to call again.
  Time poll(Time now);
  // Hands over the state, and the events since the last call.
  void publish(EventInbox& inbox);

 private:
  void subscribe(Time now);
  void on_speech_ended(std::uint64_t id, capture::Outcome outcome, model::Floor floor);

  NetworkFactory& networks_;
  crypto::Random& random_;
  Settings settings_;
  wire::Subscriptions subscriptions_;
  SessionState state_;
  EventList events_;
  link::LinkStats earlier_rooms_;

  Receiver receiver_;
  std::unique_ptr<JoinedRoom> room_;
  std::optional<JoinedRoom::Memory> last_room_;
  Transmitter transmitter_;
  LocalSpeakers local_speakers_;
  std::set<std::uint64_t> on_unknown_nets_;  // Local speeches.
};

}  // namespace wilco::sdk
