#include <opus.h>

#include "clients/bench/audio/buffers.h"
#include "clients/bench/audio/webrtc_program.h"
#include "clients/bench/common/process.h"
#include "clients/bench/common/scratch_folder.h"

namespace wilco::bench {

void require_neteq() { webrtc_program("neteq"); }

std::vector<Playback> play_neteq(const std::vector<Delivery>& deliveries) {
  const ScratchFolder folder;
  const std::string input = folder.path() / "deliveries";
  const std::string output = folder.path() / "playbacks";
  std::vector<Delivery> written = deliveries;
  ValueFile(input, std::ios::out)(written);
  Process({webrtc_program("neteq"), opus_get_version_string(), input, output}, folder.path() / "log")
      .wait_for_success();
  std::vector<Playback> playbacks;
  ValueFile(output, std::ios::in)(playbacks);
  return playbacks;
}

}  // namespace wilco::bench
