#pragma once

#include <optional>

#include "libs/wire/cipher.h"
#include "services/relay/core/bundle.h"
#include "services/relay/core/fair_queue.h"
#include "services/relay/core/outlet.h"

namespace wilco::relay {

// What is waiting to go to one client, and where it goes. Only the Bundler changes it.
class Downlink : public Hook<Downlink> {
 public:
  // `ready` is its room's lane of the Bundler's ready queue.
  Downlink(wire::Cipher& cipher, const Path& path, Lane<Downlink>& ready, std::pmr::memory_resource* memory)
      : ready_(ready), cipher_(cipher), ends_(memory), path_(path) {
    bundle_.set_max_datagram(path.max_datagram);
  }

  const Path& path() const { return path_; }
  void prefetch_end() const { bundle_.prefetch_end(); }

 private:
  friend class Bundler;

  // In order of urgency.
  enum class Queue : std::uint8_t { kNone, kPiggyback, kHeld, kReady };
  struct PendingEnd {
    wire::End end;
    int copies_left = 0;
  };
  struct PendingPong {
    wire::Pong pong;
    Time pinged_at;
  };

  Queue queue_ = Queue::kNone;
  Time queued_at_{};
  Lane<Downlink>& ready_;
  wire::Cipher& cipher_;
  Bundle bundle_;
  std::optional<PendingPong> pong_;
  std::pmr::vector<PendingEnd> ends_;
  Path path_;
};

}  // namespace wilco::relay
