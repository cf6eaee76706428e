#include "libs/wire/handshake.h"

#include "libs/model/limits.h"
#include "libs/wire/codec.h"

namespace wilco::wire {
namespace {

constexpr std::size_t kAnswerHeader = 1 + sizeof(std::uint64_t);

crypto::Aead answer_cipher(const crypto::Key& psk, const Mac& hello) {
  return crypto::Aead(crypto::hmac_sha256(psk, {as_bytes("wilco answer"), hello}));
}

}  // namespace

Mac hello_mac(const crypto::Key& psk, Bytes datagram) {
  const crypto::Digest digest =
      crypto::hmac_sha256(psk, {as_bytes("wilco hello"), datagram.subspan(1 + sizeof(Mac))});
  return Reader(digest).read<Mac>();
}

ByteVector write_hello(const crypto::Key& psk, const HelloPrefix& prefix, const HelloBody& body) {
  ByteVector datagram(kHelloBytes);
  Writer{datagram}(PacketType::kHello, Mac{}, prefix, body);
  Writer{datagram}(PacketType::kHello, hello_mac(psk, datagram));
  return datagram;
}

std::optional<Hello> read_hello(Bytes datagram) {
  if (datagram.size() < kHelloBytes || !has_type(datagram, PacketType::kHello)) return std::nullopt;
  Hello hello;
  Reader reader(datagram.subspan(1));
  reader(hello.mac, hello.prefix, hello.body);
  if (!reader.ok() || hello.prefix.room.size() > model::kMaxIdBytes) return std::nullopt;
  return hello;
}

Mac placement_proof(const model::ClusterSecret& secret, const model::Placement& placement) {
  const ByteVector fields = encode(placement.room, placement.epoch, placement.addresses);
  return Reader(crypto::hmac_sha256(secret.key, {as_bytes("wilco placement"), fields})).read<Mac>();
}

Answer answer_with(Answer::Kind kind, const model::ClusterSecret& secret, model::Placement placement) {
  while (kAnswerHeader + encoded_size(Answer{}, placement.addresses) + crypto::kTagBytes > kHelloBytes) {
    placement.addresses.pop_back();
  }
  return {.kind = kind,
          .epoch = placement.epoch,
          .addresses = placement.addresses,
          .proof = placement_proof(secret, placement)};
}

ByteVector write_answer(const crypto::Key& psk, const Mac& hello, const Answer& answer,
                        crypto::Random& random) {
  // One hello can be answered many times and by many relays, so the nonce is random.
  const auto nonce = random.next<std::uint64_t>();
  ByteVector datagram =
      encode(PacketType::kAnswer, nonce, answer, std::array<std::uint8_t, crypto::kTagBytes>{});
  std::uint8_t* const body = datagram.data() + kAnswerHeader;
  answer_cipher(psk, hello).seal(nonce, {}, {body, encoded_size(answer)}, body);
  return datagram;
}

std::optional<Answer> read_answer(const crypto::Key& psk, const Mac& hello, Bytes datagram) {
  if (datagram.size() < kAnswerHeader + crypto::kTagBytes) return std::nullopt;
  Reader reader(datagram.subspan(1));
  const auto nonce = reader.read<std::uint64_t>();
  ByteVector body(reader.rest().size());
  if (!answer_cipher(psk, hello).open(nonce, {}, reader.rest(), body.data())) return std::nullopt;
  return decode<Answer>(Bytes(body).first(body.size() - crypto::kTagBytes));
}

}  // namespace wilco::wire
