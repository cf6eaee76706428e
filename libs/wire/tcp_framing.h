#pragma once

// Over TCP, each datagram follows two bytes of length.

#include "libs/wire/codec.h"
#include "libs/wire/packet.h"

namespace wilco::wire {

inline void append_framed(ByteVector& stream, Bytes datagram) {
  stream.push_back(static_cast<std::uint8_t>(datagram.size() >> 8));
  stream.push_back(static_cast<std::uint8_t>(datagram.size()));
  stream.insert(stream.end(), datagram.begin(), datagram.end());
}

class Deframer {
 public:
  // Calls `on_datagram` for each one that `input` completes. False if the stream is not this protocol.
  bool feed(Bytes input, auto&& on_datagram) {
    while (!input.empty()) {
      const std::size_t taken = std::min(input.size(), kPrefix + (held_ < kPrefix ? 0 : length()) - held_);
      std::ranges::copy(input.first(taken), buffer_.begin() + held_);
      input = input.subspan(taken);
      held_ += taken;
      if (held_ < kPrefix) break;
      if (length() == 0 || length() > kMaxDatagram) return false;
      if (held_ == kPrefix + length()) {
        held_ = 0;
        on_datagram(Bytes(buffer_).subspan(kPrefix, length()));
      }
    }
    return true;
  }

 private:
  static constexpr std::size_t kPrefix = 2;
  std::size_t length() const { return Reader(buffer_).read<std::uint16_t>(); }

  std::array<std::uint8_t, kPrefix + kMaxDatagram> buffer_{};
  std::size_t held_ = 0;
};

}  // namespace wilco::wire
