// wilco-bench-aec3 IN OUT: WebRTC's echo canceller with its default settings, for `wilco-bench echo`. IN
// holds what was played and what was captured, and OUT gets what is left of the second.

#include <cstdio>
#include <stdexcept>

#include "clients/bench/audio/delivery.h"
#include "modules/audio_processing/include/audio_processing.h"
#include "rtc_base/logging.h"

namespace wilco::bench {
namespace {

void cancel_echo(std::vector<float>& played, std::vector<float>& captured) {
  webrtc::AudioProcessing::Config config;
  config.echo_canceller.enabled = true;
  const auto processor = webrtc::AudioProcessingBuilder().SetConfig(config).Create();
  const webrtc::StreamConfig mono(dsp::kRate, 1);
  for (std::size_t at = 0; at + dsp::kBlock <= std::min(played.size(), captured.size()); at += dsp::kBlock) {
    float* far = &played[at];
    float* near = &captured[at];
    if (processor->ProcessReverseStream(&far, mono, mono, &far) != 0 ||
        processor->ProcessStream(&near, mono, mono, &near) != 0) {
      throw std::runtime_error("AEC3 refused a block");
    }
  }
}

}  // namespace
}  // namespace wilco::bench

int main(int argc, char** argv) try {
  using wilco::bench::ValueFile;
  if (argc != 3) throw std::runtime_error("this is run by: wilco-bench echo");
  rtc::LogMessage::LogToDebug(rtc::LS_NONE);
  std::vector<float> played;
  std::vector<float> captured;
  ValueFile input(argv[1], std::ios::in);
  input(played);
  input(captured);
  wilco::bench::cancel_echo(played, captured);
  ValueFile(argv[2], std::ios::out)(captured);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
