#include "clients/bench/audio/pesq.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "libs/dsp/resampler.h"

namespace wilco::bench {
namespace {

constexpr int kPesqRate = 16'000;

// Reads clips, each a count and then floats, and replaces them with the mean score.
constexpr const char* kScoreScript = R"(
import os, numpy, pesq
def clips():
    with open(0, "rb", closefd=False) as file:
        while head := file.read(8):
            yield numpy.frombuffer(file.read(4 * int(numpy.frombuffer(head, "u8")[0])), "f4")
def score(a, b):
    return pesq.pesq(16000, a, b, "wb", on_error=pesq.PesqError.RETURN_VALUES) if b.any() else 1.0
each = clips()
scores = [s for s in (score(a, b) for a, b in zip(each, each)) if s > 0]
os.pwrite(0, numpy.float64(numpy.mean(scores)).tobytes(), 0)
)";

bool run_python(const std::string& python, const char* script, int input) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  const std::array<const char*, 4> argv{python.c_str(), "-c", script, nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, argv[0], &actions, nullptr, const_cast<char**>(argv.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = -1;
  return error == 0 && waitpid(child, &status, 0) == child && status == 0;
}

void write_clip(std::FILE* file, Pcm pcm) {
  pcm.resize(pcm.size() + dsp::kRate / 4);  // PESQ refuses anything shorter.
  pcm = dsp::resample(std::move(pcm), dsp::kRate, kPesqRate, 1);
  const std::uint64_t count = pcm.size();
  if (std::fwrite(&count, sizeof count, 1, file) != 1 ||
      std::fwrite(pcm.data(), sizeof(float), count, file) != count) {
    throw std::runtime_error("cannot write a temporary file");
  }
}

}  // namespace

std::optional<Pesq> Pesq::find(const std::string& python) {
  const char* probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pesq'))";
  if (!run_python(python, probe, STDIN_FILENO)) return std::nullopt;
  return Pesq(python);
}

double Pesq::score(const std::vector<Pcm>& references, const std::vector<Pcm>& heard) const {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (!file) throw std::runtime_error("cannot make a temporary file");
  for (std::size_t i = 0; i < references.size(); ++i) {
    write_clip(file.get(), references[i]);
    write_clip(file.get(), heard.at(i));
  }
  const int descriptor = fileno(file.get());
  double mean = 0;
  if (std::fflush(file.get()) != 0 || lseek(descriptor, 0, SEEK_SET) != 0 ||
      !run_python(python_, kScoreScript, descriptor) ||
      pread(descriptor, &mean, sizeof mean, 0) != sizeof mean) {
    throw std::runtime_error("PESQ failed");
  }
  return mean;
}

}  // namespace wilco::bench
