#pragma once

#include <deque>
#include <functional>

#include "clients/sdk/session/receiver.h"

namespace wilco::sdk {

// Passes one room's talkers to the player's Receiver, which numbers them among those of all other sources.
//
// A stream is waiting, playing or ended. Frames can overtake the briefing that names their net, and without
// its net a voice has no gain, place or subtitle. So a stream waits, with its last second of frames, until
// its net is known. The Receiver never sees a stream whose net is not.
class IncomingStreams {
 public:
  IncomingStreams(Receiver& receiver, RoomSerial room) : receiver_(receiver), room_(room) {}

  void start(link::StreamId stream, const link::Speaker& speaker, NetList nets, Time now);
  void frame(link::StreamId stream, const link::Frame& frame, Time now);
  void quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now);
  void bearing(link::StreamId stream, const link::Bearing& bearing);
  void end(link::StreamId stream, std::int64_t end, Time now);
  // Plays the streams that were waiting for these nets.
  void on_nets(NetList nets, Time now);

 private:
  struct WaitingStream {
    model::TalkerId talker{};
    model::NetKey net{};
    std::string player;
    std::string callsign;
    std::string text;
    std::optional<link::Bearing> bearing;
    std::deque<std::function<void(TransmissionId)>> ticks;  // Each gives the Receiver a frame or a silence.
    std::optional<std::int64_t> end;
    Time ended_at = kNever;

    void keep(std::function<void(TransmissionId)> tick);
  };

  WaitingStream* find_waiting(link::StreamId stream);
  TransmissionId heard_as(link::StreamId stream) const;

  Receiver& receiver_;
  RoomSerial room_;
  std::map<link::StreamId, WaitingStream> waiting_;
  std::map<link::StreamId, TransmissionId> playing_;
  std::deque<link::StreamId> ended_;  // Still in one of the maps, for frames that their end overtook.
};

}  // namespace wilco::sdk
