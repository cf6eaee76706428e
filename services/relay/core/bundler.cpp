#include "services/relay/core/bundler.h"

#include "libs/model/prefetch.h"
#include "services/relay/routing/transmission.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// A talker who is this late is still expected.
constexpr Duration kOverdue = 5ms;
// Long enough for the next frame of a stream to come by.
constexpr Duration kLongestRide = model::kTick + 5ms;
constexpr int kEndCopies = 3;

bool expects_frame(const routing::Member& listener, const routing::Transmission* except, Time after,
                   Time by) {
  return std::ranges::any_of(listener.hearings, [&](const routing::Hearing& hearing) {
    const Time due = hearing.transmission->due_at;
    return due <= by && due > after && hearing.transmission != except;
  });
}

// Each step reads only what the one before has fetched, while an earlier connection is being sealed.
void prefetch_for_sending(auto next, const auto& end) {
  if (next == end) return;
  next->cipher.prefetch_key();
  if (++next == end) return;
  prefetch(next->bundle.plaintext.data(), next->bundle.size);
  prefetch(&next->path, sizeof(Path) + sizeof(wire::Cipher));
  if (++next != end) prefetch(&*next, 2 * kCacheLine);
}

}  // namespace

void Bundler::add_frame(Connection& connection, const wire::Frame& frame, Time now) {
  add(connection, frame, now);
  Bundle& bundle = connection.bundle;
  if (bundle.frames++ == 0) bundle.first_frame_at = now;
  bundle.last_frame_at = now;
}

void Bundler::add_end(Connection& connection, const wire::End& end) {
  connection.bundle.farewells.push_back({end, kEndCopies});
}

void Bundler::send_voice(Connection& connection, const routing::Member& listener,
                         const routing::Transmission* from, Time now) {
  const Bundle& bundle = connection.bundle;
  if (bundle.queue == Bundle::Queue::kReady) return;
  const Time deadline = (bundle.queue == Bundle::Queue::kHeld ? bundle.queued_at : now) + max_hold_;
  // Under load the queue is a wait in itself, and a frame that comes during it needs no holding for.
  const Duration backlog = ready_.empty() ? Duration{} : now - ready_.front().bundle.queued_at;
  const Time after = backlog > kOverdue ? now + backlog : now - kOverdue;
  const bool waits = deadline > now && after < deadline && expects_frame(listener, from, after, deadline);
  enqueue(connection, waits ? Bundle::Queue::kHeld : Bundle::Queue::kReady, now);
}

void Bundler::send_reply(Connection& connection, Time now) {
  const bool rides = expects_frame(connection.seat.member, nullptr, now - kOverdue, now + kLongestRide);
  enqueue(connection, rides ? Bundle::Queue::kRiding : Bundle::Queue::kReady, now);
}

void Bundler::enqueue(Connection& connection, Bundle::Queue queue, Time now) {
  if (queue <= connection.bundle.queue) return;
  connection.bundle.queue = queue;
  connection.bundle.queued_at = now;
  connection.send_hook.unlink();
  (queue == Bundle::Queue::kReady  ? ready_
   : queue == Bundle::Queue::kHeld ? held_
                                   : riding_)
      .push_back(connection);
}

void Bundler::dequeue(Connection& connection) {
  connection.send_hook.unlink();
  connection.bundle.queue = Bundle::Queue::kNone;
}

void Bundler::flush(Time now, std::size_t limit) {
  while (!held_.empty() && held_.front().bundle.queued_at + max_hold_ <= now) send_soon(held_.front(), now);
  while (!riding_.empty() && riding_.front().bundle.queued_at + kLongestRide <= now)
    send_soon(riding_.front(), now);
  for (; limit > 0 && !ready_.empty(); --limit) {
    prefetch_for_sending(std::next(ready_.begin()), ready_.end());
    send(ready_.front(), now);
  }
}

Time Bundler::next_deadline() const {
  if (!ready_.empty()) return Time{};
  return std::min(held_.empty() ? kNever : held_.front().bundle.queued_at + max_hold_,
                  riding_.empty() ? kNever : riding_.front().bundle.queued_at + kLongestRide);
}

void Bundler::send(Connection& connection, Time now) {
  Bundle& bundle = connection.bundle;
  dequeue(connection);
  if (bundle.pong) {
    const auto held_us =
        static_cast<std::uint16_t>(std::min<std::int64_t>((now - bundle.pong->since) / 1us, 0xffff));
    add(connection, wire::Pong{bundle.pong->stamp, held_us, connection.listener_loss_percent}, now);
    bundle.pong.reset();
  }
  if (!bundle.farewells.empty()) {
    for (Bundle::Farewell& farewell : bundle.farewells) {
      add(connection, farewell.end, now);
      --farewell.copies_left;
    }
    std::erase_if(bundle.farewells,
                  [](const Bundle::Farewell& farewell) { return farewell.copies_left == 0; });
    if (!bundle.farewells.empty()) enqueue(connection, Bundle::Queue::kRiding, now);
  }
  transmit(connection, now);
}

void Bundler::transmit(Connection& connection, Time now) {
  Bundle& bundle = connection.bundle;
  if (bundle.size == 1) return;
  bundle.plaintext[0] = 0;
  if (bundle.frames > 0) {
    const Time middle = bundle.first_frame_at + (bundle.last_frame_at - bundle.first_frame_at) / 2;
    bundle.plaintext[0] =
        static_cast<std::uint8_t>(std::min<std::int64_t>((now - middle) / wire::kAgeUnit, 0xff));
    counters_.frames_out.add(bundle.frames);
    counters_.delay_micros.observe((now - bundle.first_frame_at) / 1us);
  }
  seal(connection, connection.path, Bytes(bundle.plaintext).first(bundle.size));
  bundle.size = 1;
  bundle.frames = 0;
}

void Bundler::seal(Connection& connection, const Path& path, Bytes plaintext) {
  commit(path, connection.cipher.seal_downlink(plaintext, outlet_.buffer()));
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
