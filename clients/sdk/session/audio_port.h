#pragma once

#include "clients/sdk/session/echo_reference_input.h"
#include "clients/sdk/session/microphone_input.h"
#include "clients/sdk/session/renderer.h"
#include "wilco/client.h"

namespace wilco::sdk {

// A client's PCM in and out, and the scene that is mixed. The methods are Client's, and are described there.
// The pushes, pull() and the const methods are safe beside any other; the host serialises the rest.
class AudioPort {
 public:
  // The options have passed check_options().
  explicit AudioPort(const ClientOptions& options);

  template <typename Sample>
  void push(std::span<const Sample> pcm) {
    input_->push(pcm);
  }
  template <typename Sample>
  void push_echo_reference(std::span<const Sample> pcm) {
    echo_reference_.push(pcm);
  }
  template <typename Sample>
  void pull(std::span<Sample> pcm, TalkerSink* talkers, Time now) {
    renderer_.pull(pcm, talkers, now);
  }
  float music_gain() const { return exchange_.music_gain; }
  Format input_format() const { return input_format_.load(); }
  Format output_format() const { return output_format_.load(); }

  Status set_input_format(Format format);
  Status set_output_format(Format format);
  void apply(const Settings& settings);
  Status set_listener(const Listener& listener);
  Result<SoundId> play(SoundTable::Content content, const PlayOptions& options, Time now);
  Status set_position(SoundId sound, Vec3 position);
  Status set_gain(SoundId sound, float gain);
  void stop(SoundId sound);

  Exchange& exchange() { return exchange_; }

 private:
  // Aligned, or some compilers call a library that locks.
  struct alignas(sizeof(Format)) AlignedFormat : Format {};

  Exchange exchange_;
  SoundTable sounds_;
  std::optional<MicrophoneInput> input_;
  EchoReferenceInput echo_reference_;
  Renderer renderer_;
  std::atomic<AlignedFormat> input_format_;
  std::atomic<AlignedFormat> output_format_;
  Axes axes_;
  Scene scene_;
};

// Fails with kInvalidArgument, naming the option.
Status check_options(const ClientOptions& options);

}  // namespace wilco::sdk
