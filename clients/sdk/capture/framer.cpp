#include "clients/sdk/capture/framer.h"

#include "libs/model/beat.h"

namespace wilco::capture {
namespace {

constexpr int kHangoverFrames = 35;  // 700 ms: longer than a pause inside a sentence.
constexpr std::size_t kMostHeldFrames = 4;

}  // namespace

// Frames end where capture blocks do, so none waits for its last samples. That leaves a choice of two
// boundaries, made with silence at the start of the first frame.
void Framer::begin(model::NetKey net, dsp::Samples ready, Time block_time, Time now) {
  dsp::Samples lead_in = (dsp::kBlock - ready % dsp::kBlock) % dsp::kBlock;
  if (const auto boundary = uplink_.boundary_hint(now)) {
    const bool ends_now = (lead_in + ready) % dsp::kFrame == 0;
    if (ends_now != model::is_on_the_beat(block_time, *boundary)) lead_in += dsp::kBlock;
  }
  frame_.fill(0);
  filled_ = lead_in;
  activity_ = Activity::kSilent;
  hangover_ = 0;
  encoder_.reset();
  uplink_.begin(net, {}, now);
}

void Framer::write(std::span<const float> pcm, Activity activity, Time now) {
  while (!pcm.empty()) {
    const std::size_t count = std::min(pcm.size(), frame_.size() - filled_);
    std::copy_n(pcm.begin(), count, &frame_[filled_]);
    pcm = pcm.subspan(count);
    filled_ += count;
    activity_ = std::max(activity_, activity);
    if (filled_ == frame_.size()) finish_frame(now);
  }
}

void Framer::finish_frame(Time now) {
  if (activity_ == Activity::kActive) hangover_ = kHangoverFrames + 1;
  if (hangover_ > 0) {
    --hangover_;
    release_held(true, now);
    send(frame_, false, now);
  } else if (activity_ == Activity::kFaint) {
    held_.push_back(frame_);
    if (held_.size() > kMostHeldFrames) {
      held_.pop_front();
      uplink_.silence(now);
    }
  } else {
    release_held(false, now);
    uplink_.silence(now);
  }
  frame_.fill(0);
  filled_ = 0;
  activity_ = Activity::kSilent;
}

void Framer::end(Time now) {
  const bool audible = hangover_ > 0 || activity_ == Activity::kActive;
  release_held(audible, now);
  if (!audible) {
    uplink_.end(now);
    return;
  }
  const bool fits = filled_ + Encoder::kLookahead <= frame_.size();
  send(frame_, fits, now);
  if (!fits) send({}, true, now);
}

void Framer::abort(Time now) {
  held_.clear();
  uplink_.end(now);
}

void Framer::release_held(bool as_audio, Time now) {
  for (const dsp::FramePcm& pcm : held_) {
    if (as_audio) {
      send(pcm, false, now);
    } else {
      uplink_.silence(now);
    }
  }
  held_.clear();
}

void Framer::send(const dsp::FramePcm& pcm, bool last, Time now) {
  uplink_.frame(encoder_.encode(pcm, uplink_.listener_loss_percent()), last, now);
}

}  // namespace wilco::capture
