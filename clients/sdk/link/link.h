#pragma once

#include <memory>
#include <optional>

#include "clients/sdk/link/network.h"
#include "clients/sdk/link/observer.h"
#include "libs/crypto/random.h"
#include "libs/wire/token.h"

namespace wilco::link {

struct LinkStats {
  std::uint64_t frames_sent = 0;
  std::uint64_t frames_received = 0;  // Distinct ones.
  Duration round_trip{};
  int downlink_loss_percent = 0;
  int listener_loss_percent = 0;  // From this talker to its worst-placed listener: what FEC should expect.
};

// One session's connection to its room, wherever the room goes. It has no I/O and no clock, and belongs to
// one thread. After any call, next_deadline() may have changed.
class Link {
 public:
  // It starts to join at the first poll(). The references outlive it.
  Link(wire::Token token, Observer& observer, Network& network, crypto::Random& random);
  ~Link();

  void on_path(const Route& route, PathId path, Time now);
  // The system says that nothing listens there.
  void on_path_refused(PathId path, Time now);
  // Call poll() after one or several.
  void on_datagram(PathId path, Bytes datagram, Time now);
  void poll(Time now);
  Time next_deadline() const;

  // Ends any transmission in progress. `text` is valid UTF-8 of at most model::kMaxSubtitleBytes. Then call
  // send_frame() or send_silence() once for each 20 ms; while there is no connection they are dropped.
  model::TransmissionId begin_transmission(model::NetKey net, std::string_view text, Time now);
  // `payload` is 1 to model::kMaxFrameBytes. With `last`, the end marker shares its datagram.
  void send_frame(Bytes payload, Time now, bool last = false);
  // Sends no audio, but keeps the slot, or the place in the queue for one.
  void send_silence(Time now);
  void end_transmission(Time now);

  // While others are talking, a moment within the next 20 ms: frames sent then, and every 20 ms after, share
  // datagrams with theirs and are hardly held at the relay. Up to 5 ms either side is nearly as good.
  std::optional<Time> frame_boundary_hint(Time now) const;

  // Holds across moves and reconnections.
  void subscribe(wire::Subscriptions subscriptions, Time now);
  // Tells the relay, and closes with CloseReason::kLeft.
  void leave(Time now);

  bool connected() const;
  LinkStats stats() const;
  // The token with the newest relays that it has heard of. A later Link made from it finds the room even if
  // every relay that the first token named has been replaced.
  wire::Token refreshed_token() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wilco::link
