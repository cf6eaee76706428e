#include "clients/bench/fanout/mumble_player.h"

#include <fmt/core.h>
#include <google/protobuf/unknown_field_set.h>
#include <netinet/tcp.h>

#include "libs/wire/codec.h"

namespace wilco::bench {
namespace {

using google::protobuf::UnknownFieldSet;

enum MumbleMessage : std::uint16_t {
  kVersion = 0,
  kAuthenticate = 2,
  kReject = 4,
  kServerSync = 5,
  kCryptSetup = 15,
  kVoiceTarget = 19,
};
constexpr std::uint8_t kUdpPing = 0x20;
constexpr std::uint8_t kUdpOpus = 0x80;
constexpr std::uint16_t kTwoByteVarint = 0x8000;
constexpr std::uint16_t kLastFrame = 0x2000;

std::string serialised(const UnknownFieldSet& fields) {
  std::string body;
  fields.SerializeToString(&body);
  return body;
}

// Enough for values below 16384.
std::uint32_t read_varint(wire::Reader& reader) {
  const std::uint32_t first = reader.read<std::uint8_t>();
  return first < 0x80 ? first : (first & 0x3f) << 8 | reader.read<std::uint8_t>();
}

}  // namespace

MumblePlayer::MumblePlayer(Player number, SSL_CTX* tls, const loop::SocketAddress& server,
                           const std::optional<loop::SocketAddress>& from)
    : number_(number),
      tcp_(connect_to(server, SOCK_STREAM, from).value()),
      tls_(SSL_new(tls), SSL_free),
      udp_(PlayerSocket::open(server, from)) {
  const timeval patience{.tv_sec = 60};
  set_option(tcp_, IPPROTO_TCP, TCP_NODELAY, 1);
  setsockopt(tcp_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  SSL_set_fd(tls_.get(), tcp_.get());
  if (SSL_connect(tls_.get()) != 1) throw std::runtime_error("the TLS handshake with Mumble failed");
  log_in();
  // Now, and not all at once later: a server that misses a client's first datagram can refuse the rest.
  ping();
}

void MumblePlayer::log_in() {
  UnknownFieldSet fields;
  fields.AddVarint(1, 0x010304);
  write_message(kVersion, serialised(fields));
  fields.Clear();
  fields.AddLengthDelimited(1, fmt::format("player-{}", number_));
  fields.AddVarint(5, 1);
  write_message(kAuthenticate, serialised(fields));

  while (session_ == 0) {
    std::uint16_t type = 0;
    std::uint32_t size = 0;
    wire::Reader{read_exactly(6)}(type, size);
    const ByteVector body = read_exactly(size);
    if (type == kReject) throw std::runtime_error("Mumble refused a player");
    if (type != kCryptSetup && type != kServerSync) continue;
    fields.ParseFromArray(body.data(), static_cast<int>(body.size()));
    if (fields.field_count() < 3) throw std::runtime_error("Mumble sent a message that is too short");
    const auto bytes = [&](int index) { return as_bytes(fields.field(index).length_delimited()); };
    if (type == kCryptSetup) cipher_.emplace(bytes(0), bytes(1), bytes(2));
    if (type == kServerSync) session_ = static_cast<std::uint32_t>(fields.field(0).varint());
  }
}

void MumblePlayer::write_message(std::uint16_t type, const std::string& body) {
  const ByteVector message =
      wire::encode(type, static_cast<std::uint32_t>(body.size()), wire::Rest{as_bytes(body)});
  if (SSL_write(tls_.get(), message.data(), static_cast<int>(message.size())) <= 0) {
    throw std::runtime_error("Mumble closed a connection");
  }
}

ByteVector MumblePlayer::read_exactly(std::size_t size) {
  ByteVector bytes(size);
  for (std::size_t done = 0, got = 0; done < size; done += got) {
    if (SSL_read_ex(tls_.get(), &bytes[done], size - done, &got) != 1)
      throw std::runtime_error("Mumble closed a connection");
  }
  return bytes;
}

void MumblePlayer::discard_control_messages() const {
  recv(tcp_.get(), nullptr, 1 << 24, MSG_DONTWAIT | MSG_TRUNC);
}

void MumblePlayer::set_target(std::uint8_t id, const std::vector<std::uint32_t>& sessions) {
  UnknownFieldSet list;
  for (const std::uint32_t session : sessions) list.AddVarint(1, session);
  UnknownFieldSet fields;
  fields.AddVarint(1, id);
  fields.AddLengthDelimited(2, serialised(list));
  write_message(kVoiceTarget, serialised(fields));
}

void MumblePlayer::send_datagram(const auto&... fields) {
  std::array<std::uint8_t, 512> buffer{};
  wire::Writer writer(buffer);
  writer(std::array<std::uint8_t, Ocb2::kHeader>{}, fields...);
  const MutableBytes packet = MutableBytes(buffer).first(writer.size());
  cipher_.value().seal(packet);
  udp_->send(packet);
}

void MumblePlayer::send(Bytes payload, bool last) {
  const auto head = static_cast<std::uint8_t>(kUdpOpus | target);
  // It counts 10 ms steps.
  sequence_ = static_cast<std::uint16_t>(kTwoByteVarint | ((sequence_ + 2) & 0x3fff));
  if (last) {
    send_datagram(head, sequence_, static_cast<std::uint16_t>(kTwoByteVarint | kLastFrame | payload.size()),
                  wire::Rest{payload});
  } else {
    send_datagram(head, sequence_, static_cast<std::uint8_t>(payload.size()), wire::Rest{payload});
  }
}

void MumblePlayer::serve(Ears& ears) {
  udp_->drain([&](MutableBytes datagram, Time arrived_at) {
    ears.on_datagram(datagram.size(), arrived_at);
    const auto plaintext = cipher_->open(datagram);
    if (!plaintext) return;
    has_udp_ = true;
    wire::Reader reader(*plaintext);
    if ((reader.read<std::uint8_t>() & 0xe0) != kUdpOpus) return;
    read_varint(reader);  // The talker's session.
    read_varint(reader);  // The sequence.
    ears.on_frame(number_, reader.take(read_varint(reader) & (kLastFrame - 1U)), arrived_at);
  });
  if (!has_udp_ && loop::now() >= ping_at_) ping();
}

// The server uses UDP for a client once it has heard from it that way.
void MumblePlayer::ping() {
  ping_at_ = loop::now() + std::chrono::seconds(1);
  send_datagram(kUdpPing, std::uint8_t{1});
}

}  // namespace wilco::bench
