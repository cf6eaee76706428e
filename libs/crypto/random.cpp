#include "libs/crypto/random.h"

#include <openssl/rand.h>

#include "libs/crypto/check.h"

namespace wilco::crypto {

Random& system_random() {
  struct SystemRandom final : Random {
    void fill(MutableBytes out) override {
      check(RAND_bytes(out.data(), static_cast<int>(out.size())) == 1, "RAND_bytes");
    }
  };
  static SystemRandom random;
  return random;
}

}  // namespace wilco::crypto
