#include "services/relay/worker/load_meter.h"

#include <algorithm>

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSampleEvery = 100ms;
constexpr Duration kStalledAfter = 2s;
constexpr float kFullAbove = 0.9F;
constexpr float kWeightOfSample = 0.3F;

}  // namespace

LoadMeter::LoadMeter(loop::Loop& loop)
    : loop_(loop), sampled_at_(loop::now()), timer_(loop, [this] { sample(); }) {
  loop::check(uv_loop_configure(loop.get(), UV_METRICS_IDLE_TIME), "uv_loop_configure");
  timer_.set(loop::now() + kSampleEvery);
}

bool LoadMeter::is_full() const { return busy() > kFullAbove; }
bool LoadMeter::is_stalled() const { return loop::now() - sampled_at_.load() > kStalledAfter; }

void LoadMeter::sample() {
  const Time now = loop::now();
  const Duration idle(uv_metrics_idle_time(loop_.get()));
  const float idle_share = std::chrono::duration<float>(idle - idle_) / (now - sampled_at_.exchange(now));
  idle_ = idle;
  busy_ = busy() + kWeightOfSample * (std::clamp(1 - idle_share, 0.0F, 1.0F) - busy());
  timer_.set(now + kSampleEvery);
}

}  // namespace wilco::relay
