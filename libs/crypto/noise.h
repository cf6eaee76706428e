#pragma once

// Noise_NNpsk0_25519_AESGCM_SHA256:
//   -> psk, e
//   <- e, ee

#include <optional>

#include "libs/crypto/aead.h"
#include "libs/crypto/x25519.h"

namespace wilco::crypto {

// An ephemeral key and the tag of an empty payload.
using NoiseOpening = std::array<std::uint8_t, sizeof(Key) + kTagBytes>;

struct TransportKeys {
  Key send;
  Key receive;
};

struct NoiseOutcome {
  TransportKeys keys;
  ByteVector bytes;  // The responder's message to send, or the payload that the initiator found in it.
};

// The specification's SymmetricState. In this pattern each key seals one payload, so the nonce is always 0.
class NoiseState {
 public:
  NoiseState(const Key& psk, Bytes prologue);

  void mix_ephemeral(const Key& public_key);
  void mix_key(Bytes material);
  void seal(Bytes payload, std::uint8_t* out);
  std::optional<ByteVector> open(Bytes sealed);
  // The initiator's keys.
  TransportKeys split() const;

 private:
  Digest hash_{};
  Key chaining_key_{};
  Key key_{};
};

class NoiseInitiator {
 public:
  NoiseInitiator(const Key& psk, Bytes prologue, Random& random);

  const NoiseOpening& opening() const { return opening_; }
  // A message that fails leaves it ready for another.
  std::optional<NoiseOutcome> finish(Bytes message) const;

 private:
  NoiseState state_;
  X25519Pair ephemeral_;
  NoiseOpening opening_{};
};

std::optional<NoiseOutcome> noise_respond(const Key& psk, Bytes prologue, const NoiseOpening& opening,
                                          Bytes payload, Random& random);

}  // namespace wilco::crypto
