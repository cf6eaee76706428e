#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <memory>
#include <optional>

#include "libs/loop/handles.h"
#include "libs/loop/resolver.h"
#include "services/relay/core/counters.h"
#include "services/relay/io/transport.h"

namespace wilco::relay {

struct SocketStats {
  std::uint32_t receive_buffer_bytes = 0;  // What the kernel granted.
  std::uint32_t send_buffer_bytes = 0;
  std::uint32_t kernel_drops = 0;
};

// Asks for room for a burst in each direction.
void widen_buffers(int descriptor);

// A UDP socket of our own under libuv's poll handle, since libuv's cannot say which of a host's addresses a
// datagram came to, and the reply must leave from that one.
class UdpTransport final : public DatagramTransport {
 public:
  static Result<std::unique_ptr<UdpTransport>> open(loop::Loop& loop, const loop::SocketAddress& address,
                                                    Counters& counters, loop::Callback on_readable);

  UdpTransport(int descriptor, Counters& counters);
  ~UdpTransport() override;

  std::size_t receive(const Receiver& receiver, std::size_t limit) override;
  wire::Datagram& buffer() override { return outgoing_.slots[queued_].data; }
  void send(const Path& path, std::size_t size) override;
  void flush() override;

  // These two are safe on any thread.
  loop::SocketAddress address() const;
  SocketStats stats() const;

 private:
  static constexpr std::size_t kBatch = 64;

  struct Slot {
    sockaddr_in6 peer;  // Or a sockaddr_in.
    iovec vector;
    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> control;
    wire::Datagram data;
    std::uint8_t excess;  // Reading into this shows a datagram to be too long.
  };
  struct Batch {
    Batch();
    std::array<mmsghdr, kBatch> headers{};
    std::array<Slot, kBatch> slots{};
  };

  static void on_poll(uv_poll_t* poll, int status, int events);
  void discard_reported_errors();

  int descriptor_;
  Counters& counters_;
  Batch incoming_;
  Batch outgoing_;
  std::size_t queued_ = 0;
  loop::Callback on_readable_;
  std::optional<loop::Handle<uv_poll_t>> poll_;
};

}  // namespace wilco::relay
