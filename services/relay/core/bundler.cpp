#include "services/relay/core/bundler.h"

#include "libs/model/prefetch.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr int kEndCopies = 3;

}  // namespace

void Bundler::add_end(Downlink& downlink, const wire::End& end) {
  downlink.ends_.push_back({end, kEndCopies});
}

void Bundler::enqueue(Downlink& downlink, Queue queue, Time now) {
  if (queue <= downlink.queue_) return;
  downlink.queue_ = queue;
  downlink.queued_at_ = now;
  downlink.unlink();
  if (queue == Queue::kReady) return ready_.push(downlink.ready_, downlink);
  (queue == Queue::kHeld ? held_ : piggyback_).push_back(downlink);
}

void Bundler::dequeue(Downlink& downlink) {
  downlink.unlink();
  downlink.queue_ = Queue::kNone;
}

// Sends a full bundle. The downlink is then queued afresh: in its old place, the one record that did not fit
// would leave as a nearly empty datagram.
void Bundler::spill(Downlink& downlink, Time now) {
  dequeue(downlink);
  transmit(downlink, now);
}

void Bundler::flush(Time now, std::size_t limit) {
  while (!held_.empty() && held_.front().queued_at_ + max_hold_ <= now) queue_ready(held_.front(), now);
  while (!piggyback_.empty() && piggyback_.front().queued_at_ + kLongestPiggybackWait <= now)
    queue_ready(piggyback_.front(), now);
  ready_.serve([&](HookedList<Downlink>& queue) {
    if (limit == 0) return false;
    --limit;
    prefetch_after_front(queue);
    send_now(queue.front(), now);
    return true;
  });
}

// Each step reads only what the one before has fetched, while an earlier downlink is being sealed.
void Bundler::prefetch_after_front(const HookedList<Downlink>& queue) {
  auto next = std::next(queue.begin());
  if (next == queue.end()) return;
  next->cipher_.prefetch_key();
  if (++next == queue.end()) return;
  prefetch(&next->cipher_, sizeof(wire::Cipher));
  if (++next == queue.end()) return;
  prefetch(&*next, 2 * kCacheLine);
  prefetch(&next->pong_, 2 * kCacheLine);
}

void Bundler::flush_rooms(const std::unordered_set<Lane<Downlink>*>& rooms, Time now) {
  if (rooms.empty()) return;
  for (auto item = held_.begin(); item != held_.end();) {
    Downlink& downlink = *item++;
    if (rooms.contains(&downlink.ready_)) queue_ready(downlink, now);
  }
  for (Lane<Downlink>* room : rooms) {
    while (!room->items.empty()) send_now(room->items.front(), now);
  }
}

Time Bundler::next_deadline() const {
  if (!ready_.empty()) return Time{};
  return std::min(held_.empty() ? kNever : held_.front().queued_at_ + max_hold_,
                  piggyback_.empty() ? kNever : piggyback_.front().queued_at_ + kLongestPiggybackWait);
}

void Bundler::change_path(Downlink& downlink, const Path& path, Time now) {
  if (path.max_datagram != downlink.path_.max_datagram) {
    transmit(downlink, now);
    downlink.bundle_.set_max_datagram(path.max_datagram);
  }
  downlink.path_ = path;
}

void Bundler::send_now(Downlink& downlink, Time now) {
  // Time in the ready queue is left out: it would tell a talker how many its frame had just gone to.
  const Time held_until = downlink.queue_ == Queue::kReady ? downlink.queued_at_ : now;
  dequeue(downlink);
  if (downlink.pong_) {
    auto [pong, pinged_at] = *std::exchange(downlink.pong_, std::nullopt);
    pong.held_us =
        static_cast<std::uint16_t>(std::clamp<std::int64_t>((held_until - pinged_at) / 1us, 0, 0xffff));
    add(downlink, pong, now);
  }
  if (!downlink.ends_.empty()) {
    for (Downlink::PendingEnd& pending : downlink.ends_) {
      add(downlink, pending.end, now);
      --pending.copies_left;
    }
    std::erase_if(downlink.ends_,
                  [](const Downlink::PendingEnd& pending) { return pending.copies_left == 0; });
    if (!downlink.ends_.empty()) enqueue(downlink, Queue::kPiggyback, now);
  }
  transmit(downlink, now);
}

void Bundler::transmit(Downlink& downlink, Time now) {
  Bundle& bundle = downlink.bundle_;
  if (bundle.empty()) return;
  if (bundle.frame_count() > 0) {
    counters_.frames_out.add(static_cast<std::int64_t>(bundle.frame_count()));
    counters_.delay_micros.observe((now - bundle.first_frame_at()) / 1us);
  }
  seal(downlink, downlink.path_, bundle.take(plaintext_, now));
}

void Bundler::seal(Downlink& downlink, const Path& path, Bytes plaintext) {
  commit(path, downlink.cipher_.seal_downlink(plaintext, outlet_.buffer()));
}

void Bundler::send_unsealed(const Path& path, Bytes datagram) {
  std::ranges::copy(datagram, outlet_.buffer().begin());
  commit(path, datagram.size());
}

void Bundler::commit(const Path& path, std::size_t size) {
  counters_.datagrams_out.add();
  counters_.bytes_out.add(static_cast<std::int64_t>(size));
  outlet_.send(path, size);
}

}  // namespace wilco::relay
