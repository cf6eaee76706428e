#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clients/sdk/link/observer.h"
#include "libs/crypto/replay_window.h"
#include "libs/wire/records.h"

namespace wilco::link {

// Numbers a Link's connections, each of which has handles of its own.
enum class SourceId : std::uint32_t {};

// Turns the records of one or more relays into streams that start once, end once, and have no frame twice.
// A stream is announced by a speaker record, open from its first frame or quiet record, and then over (the
// talker ended it) or cut (the relays did, or it timed out). A cut stream opens again, as a new one, if later
// frames come: the talker may have won a slot back.
class Streams {
 public:
  explicit Streams(Observer& observer) : observer_(observer) {}

  // Takes the records that concern talkers, and skips others. One whose speaker is not known yet is kept
  // for a while, and its handle returned so that the relay can be asked.
  std::optional<wire::Handle> on_record(SourceId source, const wire::RawRecord& record, Time now);
  void forget(SourceId source);
  void end_all(Time now);

  void poll(Time now);
  Time next_deadline() const { return sweep_at_; }
  bool any_open() const { return open_ > 0; }
  std::uint64_t frames_received() const { return frames_received_; }

 private:
  struct Key {
    model::TalkerId talker;
    model::TransmissionId transmission;
    auto operator<=>(const Key&) const = default;
  };
  // It outlives its end, to know late and doubled frames.
  struct Stream {
    enum class State : std::uint8_t { kAnnounced, kOpen, kCut, kOver };
    Key key;
    model::NetKey net;
    std::string player;
    std::string callsign;
    std::string text;
    Time heard_at;
    State state = State::kAnnounced;
    StreamId id{};
    std::int64_t next_tick = 0;  // One past the highest of any record.
    std::int64_t end_tick = 0;
    crypto::ReplayWindow frames;
    std::optional<Bearing> early_bearing;
  };
  struct Binding {
    Key key;
    Time heard_at;
    bool ended = false;
  };
  struct Waiting {
    SourceId source;
    wire::Handle handle;
    wire::RecordType type;
    ByteVector body;
    Time since;
  };

  void on_speaker(SourceId source, const wire::SpeakerRecord& speaker, Time now);
  void handle(Stream& stream, Binding& binding, const wire::FrameRecord& frame, Time now);
  void handle(Stream& stream, Binding& binding, const wire::Quiet& quiet, Time now);
  void handle(Stream& stream, Binding& binding, const wire::End& end_record, Time now);
  void handle(Stream& stream, Binding& binding, const wire::BearingRecord& record, Time now);
  std::optional<std::int64_t> admit(Stream& stream, const Binding& binding, std::uint16_t sequence, Time now);
  void end(Stream& stream, Stream::State state, std::int64_t tick, Time now);
  Binding* find_binding(SourceId source, wire::Handle handle);
  Stream* find_stream(const Key& key);

  Observer& observer_;
  std::map<Key, Stream> streams_;
  std::map<std::pair<SourceId, wire::Handle>, Binding> bindings_;
  std::size_t open_ = 0;
  std::vector<Waiting> waiting_;
  std::uint64_t streams_started_ = 0;
  std::uint64_t frames_received_ = 0;
  Time sweep_at_ = kNever;
};

}  // namespace wilco::link
