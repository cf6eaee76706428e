#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clients/sdk/link/relay_connection.h"

namespace wilco::link {

// Oldest first. There is more than one while the room moves.
using Connections = std::vector<std::unique_ptr<RelayConnection>>;

// The sending half of a Link: it numbers the ticks, marks silence and the end, and tells every relay. It is
// idle, keyed, or repeating the end of the last transmission. Every record names its transmission and net, so
// a relay that hears only the middle of one, after loss or a move, can still route it.
class TalkSender {
 public:
  TalkSender(const Connections& connections, Observer& observer, crypto::Random& random);

  model::TransmissionId begin(model::NetKey net, std::string_view text, Time now);
  void send_frame(Bytes payload, bool last, Time now);
  void send_silence(Time now);
  void end(Time now);
  void on_standing(RelayConnection& connection, const wire::FloorStatus& standing);

  void poll(Time now);
  Time next_deadline() const { return repeat_over_at_; }
  std::uint64_t frames_sent() const { return frames_sent_; }

 private:
  wire::Talk talk_for(const RelayConnection& connection, std::uint16_t sequence) const;
  bool must_wait(const RelayConnection& connection, Time now) const;
  void send_over(Time now);
  void schedule_over(Time now);

  const Connections& connections_;
  Observer& observer_;
  model::TransmissionId id_;
  model::NetKey net_{};
  std::string text_;
  model::Floor floor_{};
  bool keyed_ = false;
  std::uint16_t sequence_ = 0;  // Of the next tick.
  bool resumes_ = true;
  std::uint32_t silent_ticks_ = 0;
  int overs_sent_ = 0;
  Time repeat_over_at_ = kNever;
  std::uint64_t frames_sent_ = 0;
};

}  // namespace wilco::link
