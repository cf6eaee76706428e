#include "clients/bench/fanout/stamped_reader.h"

#include <array>
#include <cstring>

#include "libs/loop/loop.h"

namespace wilco::bench {
namespace {

struct Inbox {
  static constexpr std::size_t kSize = 64;
  static constexpr std::size_t kAfterStamp = CMSG_SPACE(sizeof(timespec));
  struct Slot {
    iovec vector;
    alignas(cmsghdr) std::array<std::uint8_t, kAfterStamp + CMSG_SPACE(sizeof(in_pktinfo))> control;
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

void read_stamped(int socket, const std::function<void(const Arrival&)>& on_arrival) {
  static Inbox inbox;
  static Duration clock_offset;
  static std::uint32_t reads = 0;
  if (reads++ % 1024 == 0) clock_offset = wall_minus_steady();

  for (int count = Inbox::kSize; count == Inbox::kSize;) {
    count = recvmmsg(socket, inbox.headers.data(), Inbox::kSize, 0, nullptr);
    for (int i = 0; i < count; ++i) {
      Inbox::Slot& slot = inbox.slots[i];
      timespec stamp{};
      in_pktinfo info{};
      std::memcpy(&stamp, slot.control.data() + CMSG_LEN(0), sizeof stamp);
      std::memcpy(&info, slot.control.data() + Inbox::kAfterStamp + CMSG_LEN(0), sizeof info);
      inbox.headers[i].msg_hdr.msg_controllen = slot.control.size();
      on_arrival({{slot.data.data(), inbox.headers[i].msg_len},
                  Time(std::chrono::seconds(stamp.tv_sec) + Duration(stamp.tv_nsec) - clock_offset),
                  info.ipi_addr});
    }
  }
}

}  // namespace wilco::bench
