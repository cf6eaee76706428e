#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wilco/result.h"

namespace wilco::sdk {

// The rate of Sound, Source and TalkerBlock.
inline constexpr int kSampleRate = 48'000;

// Samples are interleaved. Floats have full scale at 1; larger ones are clamped, and NaN is silence.
struct Format {
  int rate = kSampleRate;  // 8000 to 192000 Hz.
  int channels = 1;        // 1 to 255.
};

// Metres, or a direction, on the game's axes.
struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;
};

// A recording in memory. It never changes; copies share the samples, and any thread or client may use them.
class Sound {
 public:
  static constexpr std::chrono::hours kLongest{1};

  // Copies and converts. The rate may be 1000 to 768000 Hz here, and more than two channels become one.
  // Fails with kInvalidArgument for such a format or for no samples, and with kLimitReached past kLongest.
  static Result<Sound> from_pcm(std::span<const float> pcm, Format format);
  static Result<Sound> from_pcm(std::span<const std::int16_t> pcm, Format format);
  // A soft-edged beep, for status cues. Fails with kInvalidArgument outside 20 to 20000 Hz or 1 ms to 10 s.
  static Result<Sound> tone(float hz, std::chrono::milliseconds length);

  std::span<const float> samples() const { return *samples_; }
  int channels() const { return channels_; }  // 1 or 2.
  std::chrono::microseconds duration() const;
  // Itself, if it has one channel.
  Sound to_mono() const;

 private:
  Sound(std::vector<float> samples, int channels);

  std::shared_ptr<const std::vector<float>> samples_;
  int channels_;
};

// Sound that is made as it plays, such as a station. One client plays it at a time.
class Source {
 public:
  virtual ~Source() = default;
  // Whether it can be heard. False when its layer goes off and when it is stopped: let go of connections.
  // It is called from inside the client's methods, and may not call the client back.
  virtual void set_active(bool active) = 0;
  // On the thread that pulls, so it must not block. Both are of one size, and zero to begin with.
  virtual void read(std::span<float> left, std::span<float> right) noexcept = 0;
};

enum class Layer {
  kMedia,  // Music. It ducks under the radio.
  kItem,   // Loops attached to things, at 0.3 of their gain.
  kWorld,  // One-shots.
  kUi,     // It cannot be switched off.
};

struct PlayOptions {
  Layer layer = Layer::kWorld;
  bool loop = false;
  float gain = 1;                // 0 to 4.
  std::optional<Vec3> position;  // Absent: it is not placed, and keeps its own stereo.
  double radius_m = 30;          // Where a placed sound has faded to nothing.
};

// Never reused by a client, so one that has ended is harmless.
enum class SoundId : std::uint64_t {};
enum class TransmissionId : std::uint64_t {};

// Which way is which in the game's world. The defaults are OpenGL's and Godot's.
struct Axes {
  Vec3 right{1, 0, 0};
  Vec3 up{0, 1, 0};
  Vec3 forward{0, 0, -1};
};

struct Listener {
  Vec3 position;
  std::optional<Vec3> facing;  // Of any length. Absent: Axes::forward.
  std::optional<Vec3> up;      // For a head that rolls. Absent: Axes::up.
};

// Up to 10 ms of one talker: mono, after the radio effect, before gain and placing.
struct TalkerBlock {
  TransmissionId transmission{};  // As in its TransmissionStarted event.
  std::span<const float> samples;
  std::size_t start = 0;       // Samples at kSampleRate since the pull began.
  float gain = 1;              // The net's gain, times the net's and the player's volume.
  std::optional<Vec3> offset;  // Talker minus listener, on a positional net.
  float distance = 0;          // On a positional net, over its range: from 1 on it should not be heard.
  bool last = false;           // Each talker ends with such a block, which may have no samples.
};

// Changes the player's voice before it is encoded: a helmet, a robot, a disguise.
class MicrophoneEffect {
 public:
  virtual ~MicrophoneEffect() = default;
  // Changes 10 ms of mono at kSampleRate in place, after echo cancelling, the noise filter and gain. It runs
  // on the client's worker while the microphone is in use, so it must be quick, and may not call the client.
  virtual void process(std::span<float> pcm) noexcept = 0;
};

// Gives talkers to the game's own audio engine. The echo canceller expects those that it takes to be played.
class TalkerSink {
 public:
  virtual ~TalkerSink() = default;
  // Called from inside pull(); the samples last for the call. Return true to keep them out of the mix.
  virtual bool on_talker(const TalkerBlock& block) noexcept = 0;
};

}  // namespace wilco::sdk
