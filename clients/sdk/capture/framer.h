#pragma once

#include <deque>

#include "clients/sdk/capture/activity.h"
#include "clients/sdk/capture/encoder.h"
#include "clients/sdk/capture/uplink.h"

namespace wilco::capture {

// Cuts one transmission at a time into frames, and sends each as audio or as silence.
//
// An active frame starts a hangover, during which every frame is audio. Outside it, faint frames are held
// back: they become audio if an active one follows, and silence if not. So a soft onset is heard, and the
// uplink still gets exactly one call for each 20 ms, in order.
class Framer {
 public:
  explicit Framer(Uplink& uplink) : uplink_(uplink) {}

  void configure(const EncoderSettings& settings) { encoder_.configure(settings); }

  // `ready` samples will have been written by the end of the capture block that was complete at `block_time`.
  void begin(model::NetKey net, dsp::Samples ready, Time block_time, Time now);
  void write(std::span<const float> pcm, Activity activity, Time now);
  // Sends the last part-frame.
  void end(Time now);
  // Ends the transmission with nothing more sent.
  void abort(Time now);

 private:
  void finish_frame(Time now);
  void release_held(bool as_audio, Time now);
  void send(const dsp::FramePcm& pcm, bool last, Time now);

  Uplink& uplink_;
  Encoder encoder_;
  dsp::FramePcm frame_{};
  std::size_t filled_ = 0;
  Activity activity_ = Activity::kSilent;  // The most in frame_.
  int hangover_ = 0;                       // Frames still to be sent though silent.
  std::deque<dsp::FramePcm> held_;         // Faint frames, until it is known whether speech follows.
};

}  // namespace wilco::capture
