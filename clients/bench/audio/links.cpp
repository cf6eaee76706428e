#include "clients/bench/audio/links.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <random>

#include "libs/model/text.h"

namespace wilco::bench {
namespace {

constexpr double kLongestDelayMs = 60'000;

dsp::Samples from_ms(double ms) { return std::llround(ms * dsp::milliseconds(1)); }

struct LinkModel {
  const char* name;
  double base_ms;
  double jitter_ms;          // The mean of an exponential.
  double spike_chance = 0;   // For each frame, that the link stalls for 40 to 160 ms.
  double loss = 0;           // In bursts that average two frames.
  double detour_chance = 0;  // That a frame takes 25 to 45 ms longer, and is overtaken.
};

LinkTrace draw_link(const LinkModel& model, std::size_t frames, std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
  LinkTrace trace{model.name};
  double queue_ms = 0;  // Frames leave in order, so each waits for the one before.
  bool losing = false;
  while (trace.delays.size() < frames) {
    queue_ms = std::max(queue_ms - 20, -model.jitter_ms * std::log(uniform()));
    if (uniform() < model.spike_chance) queue_ms += 40 + 120 * uniform();
    const double detour_ms = uniform() < model.detour_chance ? 25 + 20 * uniform() : 0;
    losing = uniform() < (losing ? 0.5 : 0.5 * model.loss / (1 - model.loss));
    trace.delays.push_back(losing ? std::nullopt
                                  : std::optional(from_ms(model.base_ms + queue_ms + detour_ms)));
  }
  return trace;
}

}  // namespace

int LinkTrace::loss_percent() const {
  const auto lost = std::ranges::count_if(delays, [](const auto& delay) { return !delay; });
  return static_cast<int>((100 * lost + std::ssize(delays) / 2) / std::ssize(delays));
}

LinkTrace read_trace(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(fmt::format("cannot read {}", path.string()));
  return parse_trace(file, path);
}

LinkTrace parse_trace(std::istream& file, const std::filesystem::path& path) {
  LinkTrace trace{path.stem().string()};
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    line = std::string(model::trimmed(line));
    if (line.empty() || line[0] == '#') continue;
    double ms = -1;
    const char* end = std::from_chars(line.data(), line.data() + line.size(), ms).ptr;
    if (model::equal_ignoring_case(line, "lost")) {
      trace.delays.emplace_back();
    } else if (end == line.data() + line.size() && ms >= 0 && ms <= kLongestDelayMs) {
      trace.delays.emplace_back(from_ms(ms));
    } else {
      throw std::runtime_error(
          fmt::format("{}: line {}: expected milliseconds from 0 to {} or \"lost\", not {}", path.string(),
                      number, kLongestDelayMs, model::quoted(line)));
    }
  }
  if (std::ranges::none_of(trace.delays, [](const auto& delay) { return delay.has_value(); })) {
    throw std::runtime_error(fmt::format("{} delivers no frame", path.string()));
  }
  return trace;
}

std::vector<LinkTrace> model_links(std::size_t frames, std::uint32_t seed) {
  static constexpr std::array<LinkModel, 5> kModels{{
      {"wired", 10, 0.5},
      {"wifi", 12, 3, 0.007},
      {"loss-5", 20, 2, 0, 0.05},
      {"loss-15", 20, 2, 0, 0.15},
      {"reordering", 20, 2, 0, 0, 0.1},
  }};
  std::vector<LinkTrace> links;
  links.reserve(kModels.size());
  for (const LinkModel& model : kModels) links.push_back(draw_link(model, frames, seed++));
  return links;
}

}  // namespace wilco::bench
