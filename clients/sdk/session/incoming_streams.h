#pragma once

#include <deque>

#include "clients/sdk/session/receiver.h"

namespace wilco::sdk {

// Passes one room's talkers to the player's Receiver, which numbers them among those of all other sources.
class IncomingStreams {
 public:
  IncomingStreams(Receiver& receiver, RoomSerial room) : receiver_(receiver), room_(room) {}

  void start(link::StreamId stream, const link::Speaker& speaker, Time now);
  void frame(link::StreamId stream, const link::Frame& frame, Time now);
  void quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now);
  void bearing(link::StreamId stream, const link::Bearing& bearing);
  void end(link::StreamId stream, std::int64_t end, Time now);

 private:
  TransmissionId heard_as(link::StreamId stream) const;

  Receiver& receiver_;
  RoomSerial room_;
  std::map<link::StreamId, TransmissionId> streams_;
  std::deque<link::StreamId> ended_;  // Still in streams_, for frames that their end overtook.
};

}  // namespace wilco::sdk
