#pragma once

#include "libs/model/prefetch.h"
#include "services/relay/core/bundler.h"
#include "services/relay/routing/member.h"

namespace wilco::relay {

class OutgoingStream;

// A connected client as delivery sees it: the streams that it is sent, and its downlink. Fan-out reads only
// its first three cache lines.
class alignas(kCacheLine) Subscriber {
 public:
  // One stream that it is sent.
  struct Reception {
    OutgoingStream* stream;
    std::uint32_t position;  // Among the stream's recipients.
    wire::Handle handle;
  };

  Subscriber(const routing::Member& member, wire::Cipher& cipher, const Path& path, Lane<Downlink>& ready,
             std::pmr::memory_resource* memory)
      : receptions_(memory), downlink_(cipher, path, ready, memory), member_(member) {}
  // Its streams forget it.
  ~Subscriber();
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;

  // These three are for a stream, which keeps its recipients in step with them.
  wire::Handle attach(OutgoingStream& stream, std::uint32_t position);
  void detach(const OutgoingStream& stream);
  Reception& reception_of(const OutgoingStream& stream);

  OutgoingStream* find_stream(wire::Handle handle) const;
  void cut_off_all(Time now);

  // Queues what has been added to its downlink: with the frames of its other talkers, if any is due soon.
  void queue_voice(Bundler& bundler, const OutgoingStream& from, Time now);
  // The same, with the next frame if one is coming.
  void queue_reply(Bundler& bundler, Time now);

  const routing::Member& member() const { return member_; }
  Downlink& downlink() { return downlink_; }
  // Of its downlink, by its own account.
  std::uint8_t loss_percent() const { return loss_percent_; }
  void set_loss_percent(std::uint8_t percent) { loss_percent_ = std::min<std::uint8_t>(percent, 100); }

  void prefetch_self() const {
    __builtin_prefetch(this, 1);
    __builtin_prefetch(reinterpret_cast<const char*>(this) + kCacheLine, 1);
  }
  // A little after prefetch_self().
  void prefetch_parts() const {
    __builtin_prefetch(receptions_.data());
    downlink_.prefetch_end();
  }

 private:
  bool expects_frame(const OutgoingStream* except, Time after, Time by) const;

  std::pmr::vector<Reception> receptions_;
  std::uint16_t last_handle_ = 0;
  std::uint8_t loss_percent_ = 0;
  Downlink downlink_;
  const routing::Member& member_;
};

}  // namespace wilco::relay
