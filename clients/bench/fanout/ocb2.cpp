#include "clients/bench/fanout/ocb2.h"

#include <algorithm>
#include <stdexcept>

namespace wilco::bench {
namespace {

using Block = std::array<std::uint8_t, 16>;

Block operator^(Block left, const Block& right) {
  for (std::size_t i = 0; i < left.size(); ++i) left[i] ^= right[i];
  return left;
}

// In GF(2^128).
Block doubled(const Block& block) {
  Block result;
  for (std::size_t i = 0; i < 15; ++i)
    result[i] = static_cast<std::uint8_t>(block[i] << 1 | block[i + 1] >> 7);
  result[15] = static_cast<std::uint8_t>(block[15] << 1 ^ (block[0] >> 7) * 0x87);
  return result;
}

Block aes(EVP_CIPHER_CTX* cipher, Block block) {
  EVP_Cipher(cipher, block.data(), block.data(), block.size());
  return block;
}

void increment(Block& nonce) {
  for (std::uint8_t& byte : nonce) {
    if (++byte != 0) return;
  }
}

}  // namespace

Ocb2::Ocb2(Bytes key, Bytes own_nonce, Bytes peer_nonce) {
  if (key.size() != sizeof(Block) || own_nonce.size() != sizeof(Block) ||
      peer_nonce.size() != sizeof(Block)) {
    throw std::runtime_error("Mumble sent keys of an unexpected size");
  }
  EVP_EncryptInit_ex(encrypt_.get(), EVP_aes_128_ecb(), nullptr, key.data(), nullptr);
  EVP_DecryptInit_ex(decrypt_.get(), EVP_aes_128_ecb(), nullptr, key.data(), nullptr);
  std::ranges::copy(own_nonce, own_nonce_.begin());
  std::ranges::copy(peer_nonce, peer_nonce_.begin());
}

Ocb2::Block Ocb2::transform(const Block& nonce, MutableBytes data, bool sealing) {
  Block offset = aes(encrypt_.get(), nonce);
  Block checksum{};
  for (; data.size() > sizeof(Block); data = data.subspan(sizeof(Block))) {
    offset = doubled(offset);
    Block in;
    std::copy_n(data.begin(), in.size(), in.begin());
    const Block out = offset ^ aes((sealing ? encrypt_ : decrypt_).get(), offset ^ in);
    checksum = checksum ^ (sealing ? in : out);
    std::ranges::copy(out, data.begin());
  }
  offset = doubled(offset);
  Block length{};
  length.back() = static_cast<std::uint8_t>(8 * data.size());
  Block last = aes(encrypt_.get(), offset ^ length);  // The pad, and then the plaintext over its start.
  for (std::size_t i = 0; i < data.size(); ++i) {
    const std::uint8_t in = data[i];
    data[i] ^= last[i];
    last[i] = sealing ? in : data[i];
  }
  return aes(encrypt_.get(), offset ^ doubled(offset) ^ checksum ^ last);
}

void Ocb2::seal(MutableBytes packet) {
  increment(own_nonce_);
  const Block tag = transform(own_nonce_, packet.subspan(kHeader), true);
  packet[0] = own_nonce_[0];
  std::copy_n(tag.begin(), kHeader - 1, packet.begin() + 1);
}

std::optional<Bytes> Ocb2::open(MutableBytes packet) {
  if (packet.size() <= kHeader) return std::nullopt;
  while (peer_nonce_[0] != packet[0]) increment(peer_nonce_);
  const Block tag = transform(peer_nonce_, packet.subspan(kHeader), false);
  if (!std::equal(tag.begin(), tag.begin() + kHeader - 1, packet.begin() + 1)) return std::nullopt;
  return packet.subspan(kHeader);
}

}  // namespace wilco::bench
