#include "libs/wire/cipher.h"

#include "libs/wire/codec.h"

namespace wilco::wire {

std::size_t Cipher::seal_uplink(ConnectionId connection, Bytes plaintext, Datagram& out) {
  Writer{out}(PacketType::kUplink, connection);
  return seal(kUplinkHeader, plaintext, out);
}

std::size_t Cipher::seal_downlink(Bytes plaintext, Datagram& out) {
  Writer{out}(PacketType::kDownlink);
  return seal(kDownlinkHeader, plaintext, out);
}

// The header needs no authentication of its own: it only picks the key and the nonce.
std::size_t Cipher::seal(std::size_t header, Bytes plaintext, Datagram& out) {
  for (std::size_t i = 0; i < kCounterBytes; ++i)
    out[header - 1 - i] = static_cast<std::uint8_t>(sent_ >> 8 * i);
  sender_.seal(sent_++, {}, plaintext, out.data() + header);
  return header + plaintext.size() + crypto::kTagBytes;
}

Cipher::Opened Cipher::open(std::size_t header, Bytes datagram, Datagram& scratch) {
  if (datagram.size() < header + crypto::kTagBytes || datagram.size() > kMaxDatagram)
    return {Verdict::kMalformed};
  std::uint32_t low = 0;
  for (const std::uint8_t byte : datagram.subspan(header - kCounterBytes, kCounterBytes))
    low = low << 8 | byte;
  const std::int64_t counter = unwrap<8 * kCounterBytes>(low, window_.next());
  if (!window_.is_fresh(counter)) return {Verdict::kReplayed};

  const Bytes sealed = datagram.subspan(header);
  if (!receiver_.open(static_cast<std::uint64_t>(counter), {}, sealed, scratch.data()))
    return {Verdict::kForged};
  const Verdict verdict = counter >= window_.next() ? Verdict::kNewest : Verdict::kOvertaken;
  window_.mark(counter);
  return {verdict, Bytes(scratch).first(sealed.size() - crypto::kTagBytes)};
}

std::uint8_t Cipher::loss_percent() const {
  // The floor keeps one early loss from reading as a bad link.
  const std::int64_t expected = std::clamp<std::int64_t>(window_.next(), 50, crypto::ReplayWindow::kSize);
  return static_cast<std::uint8_t>((100 * static_cast<std::int64_t>(window_.gaps()) + expected / 2) /
                                   expected);
}

std::optional<ConnectionId> read_connection_id(Bytes uplink) {
  if (uplink.size() < kUplinkHeader + crypto::kTagBytes) return std::nullopt;
  return decode<ConnectionId>(uplink.subspan(1));
}

}  // namespace wilco::wire
