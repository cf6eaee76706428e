#pragma once

// What a sealed packet holds: a run of records.

#include "libs/model/limits.h"
#include "libs/model/reasons.h"
#include "libs/wire/codec.h"

namespace wilco::wire {

enum class RecordType : std::uint8_t {
  // Either way.
  kChunk = 0x01,
  kAck = 0x02,
  kClose = 0x03,
  // From the client.
  kVoice = 0x10,
  kSilence = 0x11,
  kOver = 0x12,
  kPing = 0x13,
  kWho = 0x14,
  kResponse = 0x15,
  // From the relay.
  kSpeaker = 0x20,
  kQuiet = 0x21,
  kEnd = 0x22,
  kBearing = 0x23,
  kStanding = 0x24,
  kPong = 0x25,
  kChallenge = 0x26,
  kFrame = 0x80,  // Any first byte with this bit.
};

// A relay's short name, toward one listener, for one transmission.
enum class Handle : std::uint16_t {};
inline constexpr std::uint16_t kHandleMask = 0x1fff;

struct Chunk {
  static constexpr RecordType kType = RecordType::kChunk;
  std::uint16_t number = 0;
  bool last = false;
  Rest data;
  static void fields(auto& io, auto& self) { io(self.number, self.last, self.data); }
};

struct Ack {
  static constexpr RecordType kType = RecordType::kAck;
  std::uint16_t next = 0;
  static void fields(auto& io, auto& self) { io(self.next); }
};

struct Close {
  static constexpr RecordType kType = RecordType::kClose;
  model::CloseReason reason{};
  std::string_view message;
  static void fields(auto& io, auto& self) { io(self.reason, self.message); }
};

// Begins each record of a transmission, so that any one of them can be the first that a relay sees.
struct Talk {
  model::TransmissionId transmission{};
  model::NetKey net{};
  std::uint16_t sequence = 0;
  model::Floor floor_seen{};  // What this relay last said. It says so again until this matches.
  bool had_floor = false;     // On any relay: a room's new one lets such talkers keep their slots.
  std::string_view text;      // Until the relay has said anything.
  static void fields(auto& io, auto& self) {
    io(self.transmission, self.net, self.sequence, self.floor_seen, self.had_floor, self.text);
  }
};

struct Voice {
  static constexpr RecordType kType = RecordType::kVoice;
  Talk talk;
  bool resumes = false;
  Rest payload;
  static void fields(auto& io, auto& self) { io(self.talk, self.resumes, self.payload); }
};

// No audio from `first` through talk.sequence.
struct Silence {
  static constexpr RecordType kType = RecordType::kSilence;
  Talk talk;
  std::uint16_t first = 0;
  static void fields(auto& io, auto& self) { io(self.talk, self.first); }
};

// talk.sequence is one past the last tick.
struct Over {
  static constexpr RecordType kType = RecordType::kOver;
  Talk talk;
  static void fields(auto& io, auto& self) { io(self.talk); }
};

struct Ping {
  static constexpr RecordType kType = RecordType::kPing;
  static constexpr std::uint16_t kNotMeasured = 0;
  std::uint32_t stamp = 0;
  std::uint16_t round_trip_ms = kNotMeasured;  // Rounded up.
  std::uint8_t loss_percent = 0;
  static void fields(auto& io, auto& self) { io(self.stamp, self.round_trip_ms, self.loss_percent); }
};

struct Who {
  static constexpr RecordType kType = RecordType::kWho;
  Handle handle{};
  static void fields(auto& io, auto& self) { io(self.handle); }
};

struct Response {
  static constexpr RecordType kType = RecordType::kResponse;
  std::uint64_t challenge = 0;
  static void fields(auto& io, auto& self) { io(self.challenge); }
};

struct SpeakerRecord {
  static constexpr RecordType kType = RecordType::kSpeaker;
  Handle handle{};
  model::TalkerId talker{};
  model::TransmissionId transmission{};
  model::NetKey net{};
  std::string_view player;
  std::string_view callsign;
  std::string_view text;
  static void fields(auto& io, auto& self) {
    io(self.handle, self.talker, self.transmission, self.net, self.player, self.callsign, self.text);
  }
};

struct Quiet {
  static constexpr RecordType kType = RecordType::kQuiet;
  Handle handle{};
  std::uint16_t first = 0;
  std::uint16_t last = 0;
  static void fields(auto& io, auto& self) { io(self.handle, self.first, self.last); }
};

struct End {
  static constexpr RecordType kType = RecordType::kEnd;
  Handle handle{};
  std::uint16_t sequence = 0;  // One past the last tick.
  bool cut = false;            // The relay's doing: the talker may go on, here later or on another relay.
  static void fields(auto& io, auto& self) { io(self.handle, self.sequence, self.cut); }
};

struct BearingRecord {
  static constexpr RecordType kType = RecordType::kBearing;
  static constexpr std::uint8_t kAtRange = 254;
  static constexpr std::uint8_t kNoDistance = 255;
  Handle handle{};
  std::uint8_t distance = kNoDistance;
  bool has_offset = false;
  float x = 0;
  float y = 0;
  float z = 0;
  static void fields(auto& io, auto& self) {
    io(self.handle, self.distance, self.has_offset, self.x, self.y, self.z);
  }
};

struct FloorStatus {
  static constexpr RecordType kType = RecordType::kStanding;
  model::TransmissionId transmission{};
  model::Floor floor{};
  static void fields(auto& io, auto& self) { io(self.transmission, self.floor); }
};

struct Pong {
  static constexpr RecordType kType = RecordType::kPong;
  std::uint32_t stamp = 0;
  std::uint16_t held_us = 0;  // While it waited to be piggybacked on a frame.
  std::uint8_t listener_loss_percent = 0;
  static void fields(auto& io, auto& self) { io(self.stamp, self.held_us, self.listener_loss_percent); }
};

struct Challenge {
  static constexpr RecordType kType = RecordType::kChallenge;
  std::uint64_t challenge = 0;
  static void fields(auto& io, auto& self) { io(self.challenge); }
};

// Nearly all traffic, so it has a form of its own: 1 bit set, `resumes`, 9 bits of length, 13 of handle,
// 16 of sequence.
struct FrameRecord {
  Handle handle{};
  std::uint16_t sequence = 0;
  bool resumes = false;
  Bytes payload;
};

inline constexpr std::size_t kFrameHeaderBytes = 5;

template <typename Record>
void put_record(Writer& writer, const Record& record) {
  writer(Record::kType, static_cast<std::uint16_t>(encoded_size(record)), record);
}

inline void put_record(Writer& writer, const FrameRecord& frame) {
  const std::uint32_t head = 1U << 23 | static_cast<std::uint32_t>(frame.resumes) << 22 |
                             static_cast<std::uint32_t>(frame.payload.size()) << 13 |
                             static_cast<std::uint32_t>(frame.handle);
  writer(static_cast<std::uint8_t>(head >> 16), static_cast<std::uint16_t>(head), frame.sequence,
         Rest{frame.payload});
}

// Changes the handle of a frame record that was written with handle 0.
inline void set_handle(std::uint8_t* frame_record, Handle handle) {
  frame_record[1] |= static_cast<std::uint8_t>(static_cast<std::uint16_t>(handle) >> 8);
  frame_record[2] = static_cast<std::uint8_t>(handle);
}

std::size_t record_size(const auto& record) {
  Writer measure;
  put_record(measure, record);
  return measure.size();
}

inline bool is_frame_size(std::size_t size) { return size >= 1 && size <= model::kMaxFrameBytes; }

struct RawRecord {
  RecordType type{};
  Bytes body;  // For a frame, with its header.
};

// Takes the next record off the front of `records`. Empty if what is left is cut short.
std::optional<RawRecord> take_record(Bytes& records);

std::optional<FrameRecord> decode_frame(Bytes body);

// Calls `visit` if the record is one of `Records`. False if it is one of them but malformed; records of other
// types are skipped.
template <typename... Records>
bool visit_record(const RawRecord& raw, auto&& visit) {
  const auto attempt = [&]<typename Record>(std::type_identity<Record>) {
    if (raw.type != Record::kType) return true;
    const auto record = decode<Record>(raw.body);
    if (record) visit(*record);
    return record.has_value();
  };
  return (attempt(std::type_identity<Records>{}) && ...);
}

}  // namespace wilco::wire
