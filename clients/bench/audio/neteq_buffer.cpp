#include <opus.h>

#include "clients/bench/audio/buffers.h"
#include "clients/bench/common/process.h"
#include "clients/bench/common/scratch_folder.h"

namespace wilco::bench {
namespace {

std::filesystem::path neteq_program() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "wilco-bench-neteq";
}

}  // namespace

void require_neteq() {
  if (std::filesystem::exists(neteq_program())) return;
  throw std::runtime_error(neteq_program().string() +
                           " is missing: run scripts/install bench, and build wilco-bench again");
}

std::vector<Playback> play_neteq(const std::vector<Delivery>& deliveries) {
  const ScratchFolder folder;
  const std::string input = folder.path() / "deliveries";
  const std::string output = folder.path() / "playbacks";
  std::vector<Delivery> written = deliveries;
  ValueFile(input, std::ios::out)(written);
  Process({neteq_program(), opus_get_version_string(), input, output}, folder.path() / "log")
      .wait_for_success();
  std::vector<Playback> playbacks;
  ValueFile(output, std::ios::in)(playbacks);
  return playbacks;
}

}  // namespace wilco::bench
