#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wilco/audio.h"
#include "wilco/events.h"
#include "wilco/result.h"
#include "wilco/settings.h"

namespace wilco::sdk {

class Worker;

// A thread that does the network and the encoding for any number of clients. It ends with the last of them.
std::shared_ptr<Worker> make_worker();

// "rnnoise", or "speexdsp" in a build without it.
std::string_view noise_filter_name();

struct ClientOptions {
  Settings settings;
  Format input{kSampleRate, 1};
  Format output{kSampleRate, 2};  // Past two channels, the others are silent.
  Axes axes;
  int max_talkers = 32;            // Played at once, 1 to 256. Later ones are heard once there is room.
  std::shared_ptr<Worker> worker;  // Null: the client makes its own.
};

enum class Key { kPrimary, kSecondary };

struct Speech {
  std::string net;  // Empty: the net that is selected when its turn comes.
  Sound sound;
  std::string text;  // The listeners' subtitle: UTF-8, up to 512 bytes.
};

// Who a locally played speech seems to come from.
struct LocalTalker {
  std::string callsign;        // Also its player id, for player_volume and set_talker_signal().
  std::optional<Vec3> offset;  // Talker minus listener, for a net that is positional or fades.
};

struct TalkerSignal {
  float quality = 1;    // 1 is clear; toward 0 it hisses and breaks up.
  float occlusion = 0;  // 1 is behind a thick wall.
};

// One player's radio. It never calls the game back, but for Source, TalkerSink and MicrophoneEffect.
//
// Threads: push() belongs to one thread at a time, and so do pull() and push_echo_reference(). They never
// lock, allocate or enter the kernel. Every other method may be called from any thread, holds a lock briefly,
// and never waits for the network. Views passed in are not kept.
class Client {
 public:
  // Fails with kInvalidArgument, naming the option.
  static Result<std::unique_ptr<Client>> create(ClientOptions options = {});
  // Leaves the room. No other call may be in progress.
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // Leaves any room and starts to join the token's; Connected or Disconnected follows. Settings, sounds and
  // blocks stay. The selected net becomes the room's default, unless the token is the same session's again. A
  // transmission ends, and a key that was held in the old room must be pressed anew. Fails with
  // kInvalidArgument for a damaged token. White space round it is fine.
  Status join(std::string_view token);
  void leave();

  std::optional<Event> poll_event();
  // For programs with no loop of their own.
  std::optional<Event> wait_event(std::chrono::milliseconds timeout);
  Hud hud() const;
  std::vector<Net> nets() const;
  Stats stats() const;

  Settings settings() const;
  // One of them, as Settings::get() gives it, without copying the rest.
  Result<std::string> get(std::string_view key) const;
  // Both take effect at once, and fail as Settings::set() does.
  Status set_settings(const Settings& settings);
  Status set(std::string_view key, std::string_view value);

  // The microphone's audio: whole frames, as they are captured, and at most two seconds of them at once.
  void push(std::span<const float> pcm) noexcept;
  void push(std::span<const std::int16_t> pcm) noexcept;
  // Fills `pcm` with what the player hears: whole frames, any number, at the pace they are played. If pulls
  // stop for a while, they resume with live audio.
  void pull(std::span<float> pcm, TalkerSink* talkers = nullptr) noexcept;
  void pull(std::span<std::int16_t> pcm, TalkerSink* talkers = nullptr) noexcept;
  // For a game that plays more than pull() gives: all that goes to the speakers, silence too, in the output's
  // format and no later than it goes to the device. While these keep coming, the echo canceller uses them in
  // place of what it knows from pull(). At most two seconds at once.
  void push_echo_reference(std::span<const float> pcm) noexcept;
  void push_echo_reference(std::span<const std::int16_t> pcm) noexcept;
  // For a change of device, so not while push(), or pull(), is running. They fail with kInvalidArgument.
  Status set_input_format(Format format);
  Status set_output_format(Format format);
  // They take no lock.
  Format input_format() const noexcept;
  Format output_format() const noexcept;

  // What is pushed while a key is down is sent, and nothing from before or after. The secondary key wins.
  void set_key(Key key, bool down);
  // Call it when the window loses focus, as the key's release will not come.
  void release_keys();
  // For the primary key, VOX and open mic, from their next transmission. Empty is the room's default as it is
  // now: a later default is followed only if no new listeners come with it. Fails with kInvalidArgument if it
  // cannot be an id; a net that does not exist is refused when it is keyed.
  Status select_net(std::string_view net);
  // Selects the next net that the player can transmit on.
  void cycle_net();
  // While on, the microphone goes to this player's own output instead of the room, sounding as it would to
  // others on the selected net. It needs no server.
  void set_mic_test(bool on);
  // Null is none. Once it returns, the one before is not running and will not be called again.
  void set_microphone_effect(std::shared_ptr<MicrophoneEffect> effect);

  // Queues speech, which waits up to `patience` for a slot once its turn comes and is sent in real time,
  // bypassing the microphone's chain. SpeechEnded follows. Fails with kInvalidArgument for the net or text,
  // kWrongState with no room or with transmitting off, and kLimitReached when 256 speeches are waiting.
  Result<SpeechId> say(const Speech& speech, std::chrono::milliseconds patience = std::chrono::minutes(1));
  // Plays speech to this player alone, exactly as if a bot had said it. One callsign's speeches queue, and
  // different callsigns' overlap. With no server or no such net it is unplaced, with the default profile;
  // SpeechEnded::unknown_net tells of the second. It fails as say() does, but never with kWrongState.
  Result<SpeechId> play_on_net(const Speech& speech, const LocalTalker& talker);
  void cancel(SpeechId speech);

  // The relay stops sending these. Each call replaces the last. They fail with kInvalidArgument for a bad
  // id, and with kLimitReached past 1000 players or 4096 nets.
  Status set_blocked_players(std::vector<std::string> players);
  Status set_nets_off(const std::vector<std::string>& nets);
  // Holds until it is set again. Fails with kInvalidArgument outside 0 to 1.
  Status set_talker_signal(std::string_view player, TalkerSignal signal);

  // Fails with kInvalidArgument if a number is not finite, or if facing and up are parallel or zero.
  Status set_listener(const Listener& listener);
  // A one-shot on a layer that is off succeeds and is not played; loops and sources wait for their layer.
  // The client keeps a source until some time after it is stopped. They fail with kInvalidArgument, naming
  // the option, and with kLimitReached when 256 are playing.
  Result<SoundId> play(const Sound& sound, const PlayOptions& options = {});
  Result<SoundId> play(std::shared_ptr<Source> source, const PlayOptions& options = {.layer = Layer::kMedia});
  // Changes are ramped. They fail with kInvalidArgument as play() does, and ignore a sound that has ended.
  Status set_position(SoundId sound, Vec3 position);
  Status set_gain(SoundId sound, float gain);
  void stop(SoundId sound);
  // What the game should multiply its own music by: 1, or less while the radio is on the air. It takes no
  // lock.
  float music_gain() const noexcept;

 private:
  class Impl;
  explicit Client(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace wilco::sdk
