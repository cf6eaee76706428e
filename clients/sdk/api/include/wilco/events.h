#pragma once

// All text here is valid UTF-8. Names and subtitles are other people's words: show them as plain text.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wilco/audio.h"

namespace wilco::sdk {

enum class Refusal {
  kBusy = 2,  // Every slot is taken. A key that stays down goes on the air when one comes free.
  kMuted,
  kNotMember,   // Not on that net, or no such net; or its audience changed under a held key.
  kNotAllowed,  // The game has limited where this player may speak.
  kVoiceOff,
};

enum class DisconnectReason {
  kLeft,       // By leave() or join().
  kTokenVoid,  // The session is not known.
  kRemoved,    // By the game.
  kReplaced,   // The player was admitted again, and has a newer token.
  kKicked,
  kBanned,
  kExpired,
  kRoomClosed,
  kDisplaced,  // Another client took the token.
  kWrongVersion,
  kUnreachable,  // No relay answered a first join.
};

enum class SpeechId : std::uint64_t {};

enum class SpeechOutcome {
  kSaid,
  kRefused,      // None of it was heard.
  kTimedOut,     // No slot came free, or the relay was away, for as long as it would wait.
  kInterrupted,  // Part of it was heard; then it lost the slot, or the player pressed a key.
  kCancelled,    // By cancel(), by settings that forbid it, or by the end of the connection.
};

// In snake case, for logs and JSON.
std::string_view to_string(Refusal refusal);
std::string_view to_string(DisconnectReason reason);
std::string_view to_string(SpeechOutcome outcome);

struct Talker {
  TransmissionId transmission{};
  std::string net;  // Its id.
  std::string player;
  std::string callsign;
  std::string text;      // What a bot says it is saying; else empty.
  std::string subtitle;  // "[Net] Callsign…" or "[Net] Callsign: text". Empty if subtitles are off.
  bool local = false;    // From play_on_net() or the microphone test.
};

// After joining, and again after each move or reconnection.
struct Connected {
  std::string relay;
};
// The relay has gone silent. The client keeps trying.
struct Reconnecting {};
// Final, until the next join().
struct Disconnected {
  DisconnectReason reason{};
  std::string message;  // For people.
};
// The nets, the player's standing on them, or a mute: see Client::nets() and Client::hud().
struct NetsChanged {};
// Someone is on the air. Each has one TransmissionEnded, which comes a jitter buffer ahead of the squelch.
struct TransmissionStarted {
  Talker talker;
};
struct TransmissionEnded {
  Talker talker;
};
// This client's own transmission is on the air.
struct Granted {
  std::string net;
};
// It is not, or no longer. Once for each change.
struct Refused {
  std::string net;
  Refusal reason{};
};
// Exactly one for each say() and play_on_net() that succeeded.
struct SpeechEnded {
  SpeechId speech{};
  SpeechOutcome outcome{};
  std::optional<Refusal> refusal;  // If that was the cause.
  bool unknown_net = false;        // play_on_net() named a net that the room does not have.
};

using Event = std::variant<Connected, Reconnecting, Disconnected, NetsChanged, TransmissionStarted,
                           TransmissionEnded, Granted, Refused, SpeechEnded>;

enum class NetKind { kGlobal, kTeam, kFlight, kProximity, kAtc, kPrivate };

struct Net {
  std::string id;
  std::string name;
  NetKind kind{};
  bool is_default = false;
  bool can_transmit = false;  // A mute does not change it.
  bool positional = false;
  double range_m = 0;
};

enum class VoiceState {
  kOn,
  kDisabled,  // By Settings::enabled.
  kNotJoined,
  kConnecting,
  kReconnecting,
  kDisconnected,  // Hud::message says why.
  kOffOnServer,
};

// Everything a heads-up display shows.
struct Hud {
  VoiceState state = VoiceState::kNotJoined;
  std::string message;  // Why voice is off, or why input_channel gives no sound, for people. Else empty.
  std::string selected_net;
  std::string selected_net_name;
  std::string secondary_net;
  std::string transmitting_on;     // The net that is keyed, refused or not; else empty.
  std::optional<Refusal> refusal;  // Of that transmission.
  bool muted = false;
  float mic_level = 0;  // Linear RMS after mic_gain, 0 to 1, with a quick decay.
  std::vector<Talker> on_air;
  std::string player;  // This client's own id and callsign, once it has connected.
  std::string callsign;

  bool transmitting() const { return !transmitting_on.empty() && !refusal; }
};

// Counts are of distinct 20 ms frames of audio, since the client was made.
struct Stats {
  std::uint64_t frames_sent = 0;
  std::uint64_t frames_received = 0;
  std::uint64_t frames_concealed = 0;  // Missing when pull() needed them.
  std::uint64_t frames_recovered = 0;  // Those of the concealed that FEC rebuilt.
  std::uint64_t frames_dropped = 0;    // Passed over after a stall of the link, to bound the delay.
  std::uint64_t events_dropped = 0;    // When 4096 are waiting, the oldest go that nothing waits for.
  std::chrono::microseconds round_trip{};
  int downlink_loss_percent = 0;
  int listener_loss_percent = 0;  // On the way to this talker's worst-placed listener.
  float limiter_gain = 1;         // Below 1 while the output is being limited.
};

}  // namespace wilco::sdk
