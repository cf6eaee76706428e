#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clients/bench/common/report.h"

namespace wilco::bench {

struct AudioOptions {
  std::vector<std::filesystem::path> speech;
  std::vector<std::filesystem::path> traces;
  std::string peer;
  std::string pesq_python = "python3";
  std::uint32_t seed = 1;
  std::size_t seconds = 0;
  std::size_t longest_call = 4;  // In seconds.
};

// The jitter buffer against two others, on the traces, or with none on the seeded models.
Report playout_report(const AudioOptions& options);
// The slowest pull when 32 talkers stall at once.
Report stall_report(const AudioOptions& options);
// What the noise filter does to PESQ.
Report noise_report(const AudioOptions& options);
// The echo canceller against WebRTC's AEC3. The first half of the recordings is the near voice.
Report echo_report(const AudioOptions& options);
// One client's CPU time and delay, through the shipped servers.
Report client_report(const AudioOptions& options);

}  // namespace wilco::bench
