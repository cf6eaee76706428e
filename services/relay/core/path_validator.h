#pragma once

#include <optional>

#include "libs/crypto/random.h"
#include "libs/wire/records.h"
#include "services/relay/core/outlet.h"

namespace wilco::relay {

// Makes a client prove that it receives at a new address. Otherwise someone who copied one of its packets
// could turn its voice on a stranger.
class PathValidator {
 public:
  wire::Challenge challenge(const Path& path, crypto::Random& random) {
    if (path_ != path) challenge_ = random.next<std::uint64_t>();
    path_ = path;
    return {challenge_};
  }

  // True once for each challenge.
  bool accept(const Path& from, const wire::Response& response) {
    if (path_ != from || response.challenge != challenge_) return false;
    path_.reset();
    return true;
  }

 private:
  std::optional<Path> path_;
  std::uint64_t challenge_ = 0;
};

}  // namespace wilco::relay
