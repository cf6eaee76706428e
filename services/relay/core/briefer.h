#pragma once

#include "libs/wire/messages.h"
#include "services/relay/routing/router.h"

namespace wilco::relay {

// What one client has been told of its room, and what it has acknowledged. It lasts through the client's
// reconnections. A player's words may go only where they last knew them to go, which takes two things here:
//
// - A key press is judged by the briefing that the client had acknowledged when the key went down.
// - A client that does not keep its own choice of nets puts its first key on the briefing's default net, and
//   its second on the first flight net. So its briefings go on naming the nets that those keys were on.
class Briefer {
 public:
  // `was_briefed_elsewhere`: another relay has told it things of which this one knows nothing.
  Briefer(std::uint64_t instance, bool was_briefed_elsewhere)
      : instance_(instance), was_briefed_elsewhere_(was_briefed_elsewhere) {}

  void set_keeps_net_choice(bool keeps) { keeps_net_choice_ = keeps; }
  // The next briefing is sent even if it is the same as the last.
  void on_new_connection();

  // The room as the member may know it. Empty if that is what it was last sent, or if the last is not
  // acknowledged yet: one at a time, so that it is known which the client has.
  std::optional<wire::Briefing> next(const routing::Router& router, const routing::Member& member, Time now);
  // No briefing is on its way. Returns true if next() has been put off, and should be called again.
  bool on_acknowledged(Time now);

  routing::Intent intent_of(const routing::Member& member, model::NetKey net, Time key_down_at) const;
  std::uint64_t instance() const { return instance_; }
  bool said_muted() const { return said_muted_; }

 private:
  struct Knowledge {
    routing::NameHash team{};
    std::shared_ptr<const routing::NetKinds> kinds;
    bool operator==(const Knowledge&) const = default;
  };

  void pin_first_key(std::vector<wire::NetInfo>& nets, const model::Net* table_default);
  void pin_second_key(std::vector<wire::NetInfo>& nets);

  std::uint64_t instance_;
  bool was_briefed_elsewhere_;
  bool keeps_net_choice_ = false;
  bool said_muted_ = false;
  bool is_in_flight_ = false;
  bool is_put_off_ = false;
  std::optional<std::size_t> sent_hash_;
  Knowledge sent_;
  Knowledge known_;
  Knowledge known_before_;
  Time known_since_{};
  wire::NetInfo first_key_;  // Its id is empty until it is on a net.
  wire::NetInfo second_key_;
};

}  // namespace wilco::relay
