#include "clients/bench/fanout/stamped_socket.h"

#include <cstring>

namespace wilco::bench {
namespace {

struct Inbox {
  static constexpr std::size_t kSize = 64;
  struct Slot {
    iovec vector;
    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(timespec))> control;
    std::array<std::uint8_t, 1280> data;
  };

  Inbox() {
    for (std::size_t i = 0; i < kSize; ++i) {
      Slot& slot = slots[i];
      slot.vector = {slot.data.data(), slot.data.size()};
      headers[i].msg_hdr = {nullptr, 0, &slot.vector, 1, slot.control.data(), slot.control.size()};
    }
  }

  std::array<mmsghdr, kSize> headers{};
  std::array<Slot, kSize> slots{};
};

// The kernel stamps by the wall clock. Of a few readings, the one least disturbed is used.
Duration wall_minus_steady() {
  Duration least = Duration::max();
  for (int i = 0; i < 3; ++i) {
    const Time steady = loop::now();
    least = std::min(least, std::chrono::system_clock::now().time_since_epoch() - steady.time_since_epoch());
  }
  return least;
}

}  // namespace

std::optional<StampedSocket> StampedSocket::open(const loop::SocketAddress& peer,
                                                 const std::optional<loop::SocketAddress>& from) {
  auto descriptor = connect_to(peer, SOCK_DGRAM | SOCK_NONBLOCK, from);
  const int on = 1;
  if (!descriptor || setsockopt(descriptor->get(), SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on) != 0)
    return std::nullopt;
  return StampedSocket(*std::move(descriptor));
}

void StampedSocket::send(Bytes datagram) const {
  ::send(descriptor_.get(), datagram.data(), datagram.size(), 0);
}

void StampedSocket::drain(const std::function<void(MutableBytes, Time)>& on_datagram) const {
  static Inbox inbox;
  static Duration clock_offset;
  static std::uint32_t drains = 0;
  if (drains++ % 1024 == 0) clock_offset = wall_minus_steady();

  for (int count = Inbox::kSize; count == Inbox::kSize;) {
    count = recvmmsg(descriptor_.get(), inbox.headers.data(), Inbox::kSize, 0, nullptr);
    for (int i = 0; i < count; ++i) {
      Inbox::Slot& slot = inbox.slots[i];
      timespec stamp{};
      std::memcpy(&stamp, slot.control.data() + CMSG_LEN(0), sizeof stamp);
      on_datagram({slot.data.data(), inbox.headers[i].msg_len},
                  Time(std::chrono::seconds(stamp.tv_sec) + Duration(stamp.tv_nsec) - clock_offset));
    }
  }
}

}  // namespace wilco::bench
