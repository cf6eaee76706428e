#pragma once

#include <map>

#include "clients/sdk/link/observer.h"
#include "clients/sdk/session/exchange.h"
#include "clients/sdk/session/net_choice.h"
#include "clients/sdk/session/session_state.h"
#include "wilco/client.h"

namespace wilco::sdk {

// The player's ears, on the ClientSession's thread: who is on the air, from any room or from this client
// itself, and how each should sound. It passes their frames on to pull().
//
// It is flowing or stalled. When the queue fills, or pulls stop with something in it, it stalls and raises
// the generation, which voids all that is queued. It queues nothing more until pull() has run again, and then
// opens anew whoever is still on the air. So a game that stops pulling resumes with live audio.
class Receiver {
 public:
  // The references outlive it. The caller calls restyle() after a change of the settings.
  Receiver(Exchange& exchange, EventList& events, const Settings& settings)
      : exchange_(exchange), events_(events), settings_(settings) {}

  void set_nets(RoomSerial room, std::shared_ptr<const wire::Briefing> briefing);
  void forget_nets(RoomSerial room);

  TransmissionId start(RoomSerial room, const link::Speaker& speaker, Time now);
  // It sounds as on the net of any room that has its key. `net_id` serves if none has.
  TransmissionId start_local(const link::Speaker& speaker, std::string_view net_id, Time now);
  void frame(TransmissionId id, const link::Frame& frame, Time now);
  void quiet(TransmissionId id, std::int64_t first, std::int64_t last, Time now);
  void bearing(TransmissionId id, const link::Bearing& bearing);
  void end(TransmissionId id, std::int64_t end, Time now);

  void set_signal(const std::string& player, TalkerSignal signal);
  void restyle();
  void list_on_air(std::vector<Talker>& talkers) const;

  // Watches for pulls that have stopped, and returns when to call again.
  Time poll(Time now);

 private:
  struct Incoming {
    Talker talker;
    model::TalkerId talker_id{};
    std::optional<RoomSerial> room;  // Absent for local speech.
    model::NetKey net_key{};
    wire::NetInfo net;  // As briefed, or the defaults.
    std::optional<link::Bearing> bearing;
  };

  TransmissionId open(std::optional<RoomSerial> room, const link::Speaker& speaker, std::string_view net_id,
                      Time now);
  const wire::NetInfo* net_of(const Incoming& heard) const;
  VoiceStyle style_of(const Incoming& heard) const;
  // Only what is played in time needs its `arrival`.
  void send(TransmissionId id, const VoiceMessage::Body& body, Time arrival = {});
  bool enqueue(TransmissionId id, const VoiceMessage::Body& body, Time arrival);
  void watch_pulls(Time now);
  void stall();

  Exchange& exchange_;
  EventList& events_;
  const Settings& settings_;
  std::map<RoomSerial, std::shared_ptr<const wire::Briefing>> briefings_;
  std::map<TransmissionId, Incoming> on_air_;
  std::map<std::string, TalkerSignal> signals_;
  std::uint64_t started_ = 0;

  bool stalled_ = false;
  dsp::Samples pulled_ = 0;  // When the watch began, or the stall.
  bool queued_ = false;      // Since the last poll.
  Time check_at_ = kNever;
};

}  // namespace wilco::sdk
