#include "libs/crypto/noise.h"

#include <algorithm>

namespace wilco::crypto {
namespace {

constexpr std::string_view kProtocolName = "Noise_NNpsk0_25519_AESGCM_SHA256";
static_assert(kProtocolName.size() == sizeof(Digest), "a name of this length is the first hash as it stands");

// HKDF as the Noise specification spells it out.
template <std::size_t Outputs>
std::array<Key, Outputs> derive_keys(const Key& chaining_key, Bytes material) {
  const Digest secret = hmac_sha256(chaining_key, {material});
  std::array<Key, Outputs> keys;
  for (std::size_t i = 0; i < Outputs; ++i) {
    const std::array<std::uint8_t, 1> number{static_cast<std::uint8_t>(i + 1)};
    keys[i] = hmac_sha256(secret, {i == 0 ? Bytes{} : Bytes(keys[i - 1]), number});
  }
  return keys;
}

Key leading_key(Bytes message) {
  Key key;
  std::ranges::copy(message.first(key.size()), key.begin());
  return key;
}

}  // namespace

NoiseState::NoiseState(const Key& psk, Bytes prologue) : chaining_key_(leading_key(as_bytes(kProtocolName))) {
  hash_ = sha256({chaining_key_, prologue});
  const auto [chaining_key, hashed, key] = derive_keys<3>(chaining_key_, psk);
  chaining_key_ = chaining_key;
  hash_ = sha256({hash_, hashed});
  key_ = key;
}

void NoiseState::mix_ephemeral(const Key& public_key) {
  hash_ = sha256({hash_, public_key});
  mix_key(public_key);
}

void NoiseState::mix_key(Bytes material) {
  const auto [chaining_key, key] = derive_keys<2>(chaining_key_, material);
  chaining_key_ = chaining_key;
  key_ = key;
}

void NoiseState::seal(Bytes payload, std::uint8_t* out) {
  Aead(key_).seal(0, hash_, payload, out);
  hash_ = sha256({hash_, {out, payload.size() + kTagBytes}});
}

std::optional<ByteVector> NoiseState::open(Bytes sealed) {
  ByteVector payload(sealed.size());
  if (!Aead(key_).open(0, hash_, sealed, payload.data())) return std::nullopt;
  payload.resize(sealed.size() - kTagBytes);
  hash_ = sha256({hash_, sealed});
  return payload;
}

TransportKeys NoiseState::split() const {
  const auto [first, second] = derive_keys<2>(chaining_key_, {});
  return {first, second};
}

NoiseInitiator::NoiseInitiator(const Key& psk, Bytes prologue, Random& random)
    : state_(psk, prologue), ephemeral_(random) {
  std::ranges::copy(ephemeral_.public_key(), opening_.begin());
  state_.mix_ephemeral(ephemeral_.public_key());
  state_.seal({}, opening_.data() + sizeof(Key));
}

std::optional<NoiseOutcome> NoiseInitiator::finish(Bytes message) const {
  if (message.size() < sizeof(Key) + kTagBytes) return std::nullopt;
  const Key theirs = leading_key(message);
  const auto shared = ephemeral_.agree(theirs);
  if (!shared) return std::nullopt;
  NoiseState state = state_;
  state.mix_ephemeral(theirs);
  state.mix_key(*shared);
  auto payload = state.open(message.subspan(sizeof(Key)));
  if (!payload) return std::nullopt;
  return NoiseOutcome{state.split(), *std::move(payload)};
}

std::optional<NoiseOutcome> noise_respond(const Key& psk, Bytes prologue, const NoiseOpening& opening,
                                          Bytes payload, Random& random) {
  NoiseState state(psk, prologue);
  const Key theirs = leading_key(opening);
  state.mix_ephemeral(theirs);
  if (!state.open(Bytes(opening).subspan(sizeof(Key)))) return std::nullopt;

  const X25519Pair ephemeral(random);
  const auto shared = ephemeral.agree(theirs);
  if (!shared) return std::nullopt;
  state.mix_ephemeral(ephemeral.public_key());
  state.mix_key(*shared);
  ByteVector message(sizeof(Key) + payload.size() + kTagBytes);
  std::ranges::copy(ephemeral.public_key(), message.begin());
  state.seal(payload, message.data() + sizeof(Key));
  const TransportKeys initiators = state.split();
  return NoiseOutcome{{initiators.receive, initiators.send}, std::move(message)};
}

}  // namespace wilco::crypto
