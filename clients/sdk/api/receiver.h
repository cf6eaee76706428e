#pragma once

#include <map>

#include "clients/sdk/api/board.h"
#include "clients/sdk/api/exchange.h"
#include "clients/sdk/link/observer.h"
#include "wilco/client.h"

namespace wilco::sdk {

// The worker's side of the radio: who is on the air and how each should sound. It passes their frames on to
// pull(), for as long as somebody pulls. Remote and local speech both come through here.
class Receiver {
 public:
  // The settings and the briefing are the caller's, who calls restyle() after a change to either.
  Receiver(Exchange& exchange, Board& board, const Settings& settings, const wire::Briefing& briefing)
      : exchange_(exchange), board_(board), settings_(settings), briefing_(briefing) {}

  // `net_id` serves if the briefing has no such net.
  TransmissionId start(const link::Speaker& speaker, bool local, std::string_view net_id, Time now);
  void frame(TransmissionId id, const link::Frame& frame, Time now);
  void quiet(TransmissionId id, std::int64_t first, std::int64_t last, Time now);
  void bearing(TransmissionId id, const link::Bearing& bearing, Time now);
  void end(TransmissionId id, std::int64_t end, Time now);

  void set_signal(const std::string& player, TalkerSignal signal, Time now);
  void restyle(Time now);

  // Watches for pulls that have stopped, and returns when to call again.
  Time poll(Time now);

 private:
  struct Heard {
    Talker talker;
    model::TalkerId talker_id{};
    wire::NetInfo net;  // As briefed, or the defaults.
    std::optional<link::Bearing> bearing;
  };

  VoiceStyle style_of(const Heard& heard) const;
  void send(TransmissionId id, const VoiceMessage::Body& body, Time now);
  bool enqueue(TransmissionId id, const VoiceMessage::Body& body, Time now);
  void stall();

  Exchange& exchange_;
  Board& board_;
  const Settings& settings_;
  const wire::Briefing& briefing_;
  std::map<TransmissionId, Heard> on_air_;
  std::map<std::string, TalkerSignal> signals_;
  std::uint64_t started_ = 0;

  bool stalled_ = false;
  dsp::Samples pulled_ = 0;  // When the watch began, or the stall.
  Time check_at_ = kNever;
};

}  // namespace wilco::sdk
