#pragma once

#include <string>

#include "services/relay/core/subscriber.h"

namespace wilco::relay {

// One key press on its way to its listeners. It is open until the talker says that it is over, and then keeps
// its recipients for frames that were overtaken. Routing says who the recipients are. Invariant: a listener
// is a recipient exactly when it has a Reception of this stream, and one that leaves an open stream by the
// relay's doing is sent an end.
class OutgoingStream : public Hook<OutgoingStream> {
 public:
  OutgoingStream(Bundler& bundler, const routing::Member& talker, const wire::Talk& first,
                 std::pmr::memory_resource* memory);
  // Its recipients are told nothing.
  ~OutgoingStream();
  OutgoingStream(const OutgoingStream&) = delete;
  OutgoingStream& operator=(const OutgoingStream&) = delete;

  // Before the first record, and after any change to the room's rules.
  void follow_rules(const model::Net& net);
  void add(Subscriber& listener);
  void forget(Subscriber& listener);
  void cut_off(Subscriber& listener, Time now);
  void cut_off_all(Time now);

  // The talker has sent a record for this tick.
  void advance(std::uint16_t sequence, Time now);
  void forward(const wire::Voice& voice, Time now);
  void forward(const wire::Silence& silence, Time now);
  // `end` is one past the last tick.
  void finish(std::uint16_t end, Time now);
  // Says again who is speaking.
  void introduce_to(Subscriber& listener, Time now);

  model::TransmissionId id() const { return id_; }
  const routing::Member& talker() const { return talker_; }
  bool is_over() const { return is_over_; }
  bool depends_on_positions() const { return is_proximity_; }
  bool includes(std::uint16_t sequence) const;
  std::uint16_t next_sequence() const { return next_sequence_; }
  Time heard_at() const { return heard_at_; }
  // When its next frame is expected.
  Time due_at() const { return due_at_; }
  std::size_t recipient_count() const { return recipients_.size(); }
  // The worst downlink among the teammates who got the last record. Others are left out, as the talker could
  // tell from it that they are there.
  std::uint8_t teammate_loss_percent() const { return teammate_loss_percent_; }

 private:
  struct Recipient {
    Subscriber* listener;
    wire::Handle handle;
    bool is_teammate;
    std::uint32_t records_sent = 0;
  };

  bool is_teammate(const routing::Member& listener) const;
  void fan_out(Time now, auto&& add_record);
  void add_context(const Recipient& recipient, Time now);
  void introduce(const Recipient& recipient, Time now);
  wire::BearingRecord bearing_for(const Recipient& recipient) const;
  void send_end(const Recipient& recipient, Time now);
  void forget_all();

  Time due_at_ = kNever;
  Bundler& bundler_;
  const routing::Member& talker_;
  model::TransmissionId id_;
  model::NetKey net_;
  std::pmr::string text_;
  std::uint16_t next_sequence_;
  Time heard_at_{};
  bool is_over_ = false;
  std::uint8_t teammate_loss_percent_ = 0;
  // Of its net.
  bool is_proximity_ = false;
  bool is_positional_ = false;
  bool has_bearings_ = false;
  double range_m_ = 0;
  std::pmr::vector<Recipient> recipients_;
  FrameRing frames_;
};

}  // namespace wilco::relay
