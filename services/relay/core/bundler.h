#pragma once

#include "services/relay/core/connection.h"
#include "services/relay/core/counters.h"

namespace wilco::relay {

// Gathers what is due to each listener into as few datagrams as it can, since the kernel's cost is per
// datagram. Each queue has one delay, so arrival order is deadline order and nothing needs sorting.
class Bundler {
 public:
  Bundler(Duration max_hold, Outlet& outlet, Counters& counters)
      : max_hold_(max_hold), outlet_(outlet), counters_(counters) {}

  // These only add. Follow them with one of the three below.
  template <typename Record>
  void add(Connection& connection, const Record& record, Time now) {
    if (append(connection.bundle, record)) return;
    // What is left is fresh, and gives up its place in the queue rather than go as a nearly empty datagram.
    dequeue(connection);
    transmit(connection, now);
    append(connection.bundle, record);
  }
  void add_frame(Connection& connection, const wire::Frame& frame, Time now);
  // It goes in this datagram and the next two.
  static void add_end(Connection& connection, const wire::End& end);

  // At the next flush.
  void send_soon(Connection& connection, Time now) { enqueue(connection, Bundle::Queue::kReady, now); }
  // Soon, unless another of the listener's talkers is due within max_hold of the oldest frame.
  void send_voice(Connection& connection, const routing::Member& listener, const routing::Transmission* from,
                  Time now);
  // With the next frame, if one is coming; else soon.
  void send_reply(Connection& connection, Time now);

  // Past the queues, and ahead of anything in the bundle.
  void send_alone(Connection& connection, const Path& path, const auto& record) {
    std::array<std::uint8_t, wire::kMaxDownlinkPlaintext> plaintext;
    wire::Writer writer(plaintext);
    writer(std::uint8_t{0});
    wire::put_record(writer, record);
    seal(connection, path, Bytes(plaintext).first(writer.size()));
  }
  void send_unsealed(const Path& path, Bytes datagram);

  // Sends up to `limit` of the bundles that are due.
  void flush(Time now, std::size_t limit);
  // Sends the waiting frames of each connection that `matches`.
  void flush_if(Time now, auto&& matches) {
    for (Queue* queue : {&ready_, &held_}) {
      for (auto item = queue->begin(); item != queue->end();) {
        Connection& connection = *item++;
        if (matches(connection)) send(connection, now);
      }
    }
  }
  Time next_deadline() const;

 private:
  using Queue = HookedList<Connection, &Connection::send_hook>;

  static bool append(Bundle& bundle, const auto& record) {
    wire::Writer writer(MutableBytes(bundle.plaintext).subspan(bundle.size));
    wire::put_record(writer, record);
    if (writer.ok()) bundle.size = static_cast<std::uint16_t>(bundle.size + writer.size());
    return writer.ok();
  }
  void enqueue(Connection& connection, Bundle::Queue queue, Time now);
  static void dequeue(Connection& connection);
  void send(Connection& connection, Time now);
  void transmit(Connection& connection, Time now);
  void seal(Connection& connection, const Path& path, Bytes plaintext);
  void commit(const Path& path, std::size_t size);

  Duration max_hold_;
  Outlet& outlet_;
  Counters& counters_;
  Queue ready_;
  Queue held_;
  Queue riding_;
};

}  // namespace wilco::relay
