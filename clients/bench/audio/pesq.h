#pragma once

#include <optional>
#include <string>

#include "clients/bench/audio/speech.h"

namespace wilco::bench {

// Wideband PESQ (ITU-T P.862.2), from the `pesq` package of some Python.
class Pesq {
 public:
  // Empty if that Python does not have the package.
  static std::optional<Pesq> find(const std::string& python);

  // The mean over the pairs. A reference in which PESQ finds no speech is left out.
  double score(const std::vector<Pcm>& references, const std::vector<Pcm>& heard) const;

 private:
  explicit Pesq(std::string python) : python_(std::move(python)) {}
  std::string python_;
};

}  // namespace wilco::bench
