#pragma once

#include <optional>
#include <string_view>

#include "libs/model/basics.h"
#include "libs/model/position.h"
#include "libs/model/reasons.h"
#include "libs/wire/messages.h"

namespace wilco::link {

// One stretch of one talker, from its click to its squelch. Never reused by a Link.
enum class StreamId : std::uint64_t {};

// The most streams a Link has open at once.
inline constexpr std::size_t kMaxStreams = 256;

// The text is valid UTF-8, and the views last for the call.
struct Speaker {
  model::TalkerId talker{};
  model::NetKey net{};
  std::string_view player;
  std::string_view callsign;
  std::string_view text;  // The subtitle that the talker gave, if any.
};

// A tick is 20 ms of the talker's clock, unwrapped. A transmission begins at 0, so a stream that is joined
// late begins higher. Frames come in any order, each once. A hostile talker picks ticks and payloads freely.
struct Frame {
  std::int64_t tick = 0;
  bool resumes = false;  // Nothing was sent for the tick before: the start, or the end of a silence.
  Bytes payload;         // 1 to model::kMaxFrameBytes.
};

// Comes about every 100 ms on a positional or fading net. Values are finite.
struct Bearing {
  std::optional<model::Vec3>
      offset;  // TalkSender minus listener. Only on a positional net, within its range.
  // Distance over range_m, 0 to 1; 1 is at or past the range. Absent if either side has no position.
  std::optional<float> distance;
};

// Called from inside Link's methods. It may not call the Link back: note what to do, and do it afterwards.
class Observer {
 public:
  virtual ~Observer() = default;

  // After the first briefing, and again after each move or reconnection.
  virtual void on_connected(std::string_view /*relay*/) {}
  // The relay has gone silent. The Link keeps looking for the room.
  virtual void on_reconnecting() {}
  // Final, and after every open stream has ended. `message` is for people, and names the cause.
  virtual void on_closed(model::CloseReason /*reason*/, std::string_view /*message*/) {}
  // Whenever it differs from the last. Its nets have passed validation.
  virtual void on_briefing(const wire::Briefing& /*briefing*/) {}
  // Once for each change in the standing of the latest transmission, which may have ended since.
  virtual void on_floor(model::TransmissionId /*transmission*/, model::Floor /*floor*/) {}

  // Each stream starts once and ends once, whatever is lost and however many relays carry it.
  virtual void on_stream_start(StreamId /*stream*/, const Speaker& /*speaker*/, Time /*now*/) {}
  virtual void on_frame(StreamId /*stream*/, const Frame& /*frame*/, Time /*now*/) {}
  // The ticks from `first` to `last`, both included, are silence and not loss. `last` was sent just now.
  virtual void on_quiet(StreamId /*stream*/, std::int64_t /*first*/, std::int64_t /*last*/, Time /*now*/) {}
  virtual void on_bearing(StreamId /*stream*/, const Bearing& /*bearing*/) {}
  // `end` is one past the last tick. Frames before it that were overtaken can still follow.
  virtual void on_stream_end(StreamId /*stream*/, std::int64_t /*end*/, Time /*now*/) {}
};

}  // namespace wilco::link
