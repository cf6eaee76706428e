#pragma once

#include <unordered_set>

#include "services/relay/core/counters.h"
#include "services/relay/core/downlink.h"

namespace wilco::relay {

// Gathers what is due to each client into as few datagrams as it can, since the kernel's cost is per
// datagram. A downlink with anything to send is in exactly one of three queues:
//
//   piggyback  It has only replies and repeats, and a frame is expected that they can travel with. They wait
//              for it a little over a tick.
//   held       It has a frame, and another talker's is expected soon. It waits for that until max_hold has
//              passed.
//   ready      It goes at the next flush. Rooms take turns here, so a large one cannot keep others waiting.
//
// A downlink is only ever promoted (piggyback, held, ready), when something more urgent is added or its wait
// is over, and leaves its queue when it is sent. Each of the first two queues has one fixed wait, so the
// order of arrival is the order of deadlines. A bundle that fills up is sent at once, whatever its queue.
//
// `expects_frame(after, by)` says whether another frame for that client is due between those times.
class Bundler {
 public:
  Bundler(Duration max_hold, Outlet& outlet, Counters& counters)
      : max_hold_(max_hold), outlet_(outlet), counters_(counters) {}

  // These only add. Follow them with one of the three that queue.
  void add(Downlink& downlink, const auto& record, Time now) {
    if (downlink.bundle_.add(record)) return;
    spill(downlink, now);
    downlink.bundle_.add(record);
  }
  void add_frame(Downlink& downlink, const SharedFrame& frame, wire::Handle handle, Time now) {
    if (downlink.bundle_.add_frame(frame, handle, now)) return;
    spill(downlink, now);
    downlink.bundle_.add_frame(frame, handle, now);
  }
  // It goes in this datagram and the next two.
  static void add_end(Downlink& downlink, const wire::End& end);
  // Its `held_us` is filled in when it goes.
  static void add_pong(Downlink& downlink, const wire::Pong& pong, Time now) { downlink.pong_ = {pong, now}; }

  void queue_ready(Downlink& downlink, Time now) { enqueue(downlink, Queue::kReady, now); }
  // Held or ready.
  void queue_voice(Downlink& downlink, Time now, auto&& expects_frame);
  // Piggyback or ready.
  void queue_reply(Downlink& downlink, Time now, auto&& expects_frame) {
    const bool waits = expects_frame(now - kOverdue, now + kLongestPiggybackWait);
    enqueue(downlink, waits ? Queue::kPiggyback : Queue::kReady, now);
  }

  // Past the queues, and ahead of anything in the bundle.
  void send_alone(Downlink& downlink, const Path& path, const auto& record) {
    wire::Writer writer(plaintext_);
    writer(std::uint8_t{0});
    wire::put_record(writer, record);
    seal(downlink, path, Bytes(plaintext_).first(writer.size()));
  }
  void send_unsealed(const Path& path, Bytes datagram);
  // Sends what is waiting.
  void send_now(Downlink& downlink, Time now);
  void change_path(Downlink& downlink, const Path& path, Time now);

  // Sends up to `limit` of the bundles that are due.
  void flush(Time now, std::size_t limit);
  // Sends every waiting frame of these rooms.
  void flush_rooms(const std::unordered_set<Lane<Downlink>*>& rooms, Time now);
  Time next_deadline() const;

 private:
  using Queue = Downlink::Queue;

  // A talker who is this late is still expected.
  static constexpr Duration kOverdue = std::chrono::milliseconds(5);
  // Long enough for the next frame of a stream to come by.
  static constexpr Duration kLongestPiggybackWait = model::kTick + kOverdue;
  // About a millisecond of sending.
  static constexpr std::size_t kDatagramsInATurn = 256;

  void enqueue(Downlink& downlink, Queue queue, Time now);
  static void dequeue(Downlink& downlink);
  static void prefetch_after_front(const HookedList<Downlink>& queue);
  void spill(Downlink& downlink, Time now);
  void transmit(Downlink& downlink, Time now);
  void seal(Downlink& downlink, const Path& path, Bytes plaintext);
  void commit(const Path& path, std::size_t size);

  Duration max_hold_;
  Outlet& outlet_;
  Counters& counters_;
  HookedList<Downlink> piggyback_;
  HookedList<Downlink> held_;
  FairQueue<Downlink> ready_{kDatagramsInATurn};
  Bundle::Plaintext plaintext_;
};

void Bundler::queue_voice(Downlink& downlink, Time now, auto&& expects_frame) {
  if (downlink.queue_ == Queue::kReady) return;
  const Time deadline = (downlink.queue_ == Queue::kHeld ? downlink.queued_at_ : now) + max_hold_;
  // Under load the ready queue is a wait in itself, and a frame that comes during it needs no holding for.
  const Downlink* next_to_go = ready_.front();
  const Duration backlog = next_to_go == nullptr ? Duration{} : now - next_to_go->queued_at_;
  const Time after = backlog > kOverdue ? now + backlog : now - kOverdue;
  const bool waits = deadline > now && after < deadline && expects_frame(after, deadline);
  enqueue(downlink, waits ? Queue::kHeld : Queue::kReady, now);
}

}  // namespace wilco::relay
