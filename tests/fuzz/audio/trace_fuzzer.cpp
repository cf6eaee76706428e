// The link traces of wilco-bench playout.

#include <cstdlib>
#include <sstream>

#include "clients/bench/audio/links.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream text(std::string(data, data + size));
  try {
    const wilco::bench::LinkTrace trace = wilco::bench::parse_trace(text, "fuzz.txt");
    for (const auto& delay : trace.delays) {
      if (delay && (*delay < 0 || *delay > wilco::dsp::milliseconds(60'000))) std::abort();
    }
    if (trace.loss_percent() > 100) std::abort();
  } catch (const std::runtime_error& refusal) {
    if (!std::string_view(refusal.what()).starts_with("fuzz.txt")) std::abort();
  }
  return 0;
}
