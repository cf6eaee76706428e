#include "clients/bench/fanout/flood.h"

#include "clients/bench/common/sockets.h"
#include "libs/wire/handshake.h"

namespace wilco::bench {
namespace {

constexpr std::size_t kJunkInBatch = 50;

std::vector<ByteVector> make_junk(const wire::Token& token, const ByteVector& uplink) {
  crypto::Random& random = crypto::system_random();
  const ByteVector hello = wire::write_hello(
      token.psk, {.secret_id = token.secret_id, .session = token.session, .room = token.room},
      {token.issued});
  std::vector<ByteVector> junk;
  while (junk.size() < kJunkInBatch) {
    random.fill(junk.emplace_back(1 + random.next<std::uint16_t>() % wire::kMaxDatagram));
    junk.push_back(hello);
    junk.push_back(wire::write_hello(
        random.next<crypto::Key>(),
        {.secret_id = token.secret_id, .session = random.next<model::SessionId>(), .room = token.room}, {}));
    junk.push_back(uplink);
    // A counter that has not been used, so that the relay must try the key.
    ++junk.emplace_back(uplink)[wire::kUplinkHeader - wire::kCounterBytes];
  }
  return junk;
}

}  // namespace

std::jthread start_flood(const wire::Token& token, const ByteVector& uplink,
                         std::uint32_t packets_per_second) {
  // Only ever the relay that this program has started.
  Descriptor socket = connect_to(loop::parse_literal(token.relays.front()).value(), SOCK_DGRAM).value();
  return std::jthread(
      [=, socket = std::move(socket), junk = make_junk(token, uplink)](const std::stop_token& stop) mutable {
        std::array<iovec, kJunkInBatch> vectors{};
        std::array<mmsghdr, kJunkInBatch> headers{};
        for (std::size_t i = 0; i < kJunkInBatch; ++i) {
          vectors[i] = {junk[i].data(), junk[i].size()};
          headers[i].msg_hdr = {.msg_iov = &vectors[i], .msg_iovlen = 1};
        }
        const Duration period = Duration(std::chrono::seconds(kJunkInBatch)) / packets_per_second;
        for (Time next = loop::now(); !stop.stop_requested(); next += period) {
          std::this_thread::sleep_until(next);
          sendmmsg(socket.get(), headers.data(), kJunkInBatch, 0);
        }
      });
}

}  // namespace wilco::bench
