#include "clients/bench/audio/playout_trial.h"

#include <random>

#include "clients/sdk/capture/encoder.h"

namespace wilco::bench {
namespace {

// `delays` starts at the transmission's first frame, and may run on past its last.
Delivery deliver(std::vector<ByteVector> frames, std::span<const std::optional<dsp::Samples>> delays) {
  frames.resize(std::min(frames.size(), delays.size()));
  const auto sent_at = [](std::size_t tick) { return static_cast<dsp::Samples>(tick) * dsp::kFrame; };
  Delivery delivery;
  for (std::size_t tick = 0; tick < frames.size(); ++tick) {
    if (delays[tick]) delivery.arrivals.push_back({sent_at(tick) + *delays[tick], tick});
  }
  std::ranges::sort(delivery.arrivals, {},
                    [](const auto& arrival) { return std::pair(arrival.at, arrival.tick); });

  // The marker goes with the last frame and twice more. Failing all three, the link times the stream out.
  std::optional<dsp::Samples> marker;
  for (std::size_t tick = frames.size() - 1; tick < std::min(frames.size() + 2, delays.size()); ++tick) {
    if (delays[tick]) marker = std::min(marker.value_or(INT64_MAX), sent_at(tick) + *delays[tick]);
  }
  const dsp::Samples last_heard = delivery.arrivals.empty() ? 0 : delivery.arrivals.back().at;
  delivery.end_marker = marker.value_or(last_heard + dsp::milliseconds(750));
  delivery.frames = std::move(frames);
  return delivery;
}

}  // namespace

const std::vector<PlayoutTrial::Frames>& PlayoutTrial::encoded(int loss_percent) {
  std::vector<Frames>& all = encoded_[loss_percent];
  capture::Encoder encoder;
  while (all.size() < transmissions_.size()) {
    const Pcm& pcm = transmissions_[all.size()];
    Frames& frames = all.emplace_back();
    encoder.reset();
    for (std::size_t at = 0; at < pcm.size(); at += dsp::kFrame) {
      const Bytes frame = encoder.encode(std::span(pcm).subspan(at).first<dsp::kFrame>(), loss_percent);
      frames.emplace_back(frame.begin(), frame.end());
    }
  }
  return all;
}

std::vector<Delivery> PlayoutTrial::send(const LinkTrace& link, bool fec) {
  std::mt19937 random(seed_);
  std::vector<Delivery> deliveries;
  auto delays = std::span(link.delays);
  for (const Frames& frames : encoded(fec ? link.loss_percent() : 0)) {
    if (delays.empty()) break;
    Delivery& delivery = deliveries.emplace_back(deliver(frames, delays));
    delivery.first_pull = static_cast<dsp::Samples>(random() % dsp::kBlock);
    delays = delays.subspan(delivery.frames.size());
  }
  return deliveries;
}

PlayoutScore PlayoutTrial::score(std::vector<Playback> playbacks, const std::optional<Pesq>& pesq) const {
  std::vector<Pcm> said;
  std::vector<Pcm> heard;
  double sent = 0;
  double played = 0;
  double delay = 0;
  double concealing = 0;
  for (Playback& playback : playbacks) {
    sent += static_cast<double>(playback.played_at.size());
    concealing += static_cast<double>(playback.concealing);
    for (dsp::Samples tick = 0; const auto& at : playback.played_at) {
      played += at ? 1 : 0;
      delay += at ? static_cast<double>(*at - tick * dsp::kFrame) : 0;
      ++tick;
    }
    if (!pesq) continue;
    said.push_back(transmissions_[said.size()]);
    said.back().resize(playback.played_at.size() * dsp::kFrame);
    // Delay is scored apart, and where a clip starts would only add noise to PESQ.
    playback.pcm.erase(playback.pcm.begin(),
                       std::ranges::find_if(playback.pcm, [](float s) { return s != 0; }));
    playback.pcm.erase(
        std::find_if(playback.pcm.rbegin(), playback.pcm.rend(), [](float s) { return s != 0; }).base(),
        playback.pcm.end());
    heard.push_back(std::move(playback.pcm));
  }
  return {.delay_ms = delay / std::max(played, 1.0) / dsp::milliseconds(1),
          .lost = 1 - played / sent,
          .concealed = concealing / (sent * dsp::kFrame),
          .pesq = pesq ? std::optional(pesq->score(said, heard)) : std::nullopt};
}

}  // namespace wilco::bench
