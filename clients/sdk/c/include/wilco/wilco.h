// Wilco's client SDK, for C and for every language that can call C.
//
// - A call that fails returns an error code, changes nothing, and sets a handle that it was to make to NULL.
//   wilco_last_error() says why. No exception leaves the library.
// - Text and paths are UTF-8 and end in NUL. Text that you get is never NULL. What you pass in is not kept.
// - Each handle has a destroy function, which accepts NULL. Handles may be destroyed in any order.
// - A call that returns a pointer to a struct gives you a copy, with all that it points to. Give it to
//   wilco_free() when you are done. It returns NULL on failure.
// - Any thread may make any call, except where a comment says otherwise. No call may be in progress on a
//   handle that is being destroyed.
// - Structs keep their layout for as long as the library keeps its major version. Ignore event types that you
//   do not know.
#ifndef WILCO_WILCO_H
#define WILCO_WILCO_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(WILCO_BUILDING_C_API)
#define WILCO_API __declspec(dllexport)
#elif defined(_WIN32)
#define WILCO_API __declspec(dllimport)
#else
#define WILCO_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ---- The library

typedef int32_t wilco_bool;  // Zero is false.

typedef int32_t wilco_result;
enum {
  WILCO_OK = 0,
  WILCO_ERROR_INVALID_ARGUMENT = 1,  // Also a NULL that is not allowed, or a damaged token or file.
  WILCO_ERROR_WRONG_STATE = 2,       // There is no room, or the settings forbid it.
  WILCO_ERROR_LIMIT_REACHED = 3,
  WILCO_ERROR_IO = 4,
  WILCO_ERROR_UNSUPPORTED = 5,  // The library was built without that module.
  WILCO_ERROR_SYSTEM = 6        // Out of memory, threads or descriptors.
};

// Why this thread's latest failed call failed, for people. It lasts until the thread's next failure.
WILCO_API const char* wilco_last_error(void);
// Accepts NULL.
WILCO_API void wilco_free(const void* copy);
// Such as "0.2.0". This text, and that of each function named *_name, is static.
WILCO_API const char* wilco_version(void);
// "rnnoise" or "speexdsp".
WILCO_API const char* wilco_noise_filter_name(void);
// Whether it was built with "files", "settings", "stations" or "devices".
WILCO_API wilco_bool wilco_has_module(const char* name);

// The rate of sounds, sources and talker blocks.
enum { WILCO_SAMPLE_RATE = 48000 };

// Samples are interleaved. Floats have full scale at 1.
typedef struct wilco_format {
  int32_t rate;      // 8000 to 192000 Hz.
  int32_t channels;  // 1 to 255.
} wilco_format;

// Metres, or a direction, on the game's axes.
typedef struct wilco_vec3 {
  double x, y, z;
} wilco_vec3;

typedef struct wilco_text {
  const char* text;
} wilco_text;

// Never zero, and never reused by a client.
typedef uint64_t wilco_sound_id;
typedef uint64_t wilco_speech_id;
typedef uint64_t wilco_transmission_id;

// ---- Settings. A handle that is being changed belongs to one thread.

typedef struct wilco_settings wilco_settings;

typedef struct wilco_setting {
  const char* key;
  const char* value;
} wilco_setting;

typedef struct wilco_setting_list {
  const wilco_setting* entries;
  size_t count;
} wilco_setting_list;

// A copy of `from`, or the defaults if that is NULL.
WILCO_API wilco_result wilco_settings_create(const wilco_settings* from, wilco_settings** settings);
WILCO_API void wilco_settings_destroy(wilco_settings* settings);
// Such as ("bitrate", "32000"), ("layers.media", "off") or ("net_volume.atc", "0.5").
WILCO_API wilco_result wilco_settings_set(wilco_settings* settings, const char* key, const char* value);
WILCO_API const wilco_text* wilco_settings_get(const wilco_settings* settings, const char* key);
WILCO_API const wilco_setting_list* wilco_settings_entries(const wilco_settings* settings);
WILCO_API wilco_bool wilco_settings_equal(const wilco_settings* a, const wilco_settings* b);

// Module "settings": YAML. A file that does not exist loads as the defaults. Saving is atomic, and refuses to
// replace a file that does not load.
WILCO_API wilco_result wilco_settings_parse(const char* yaml, wilco_settings** settings);
WILCO_API const wilco_text* wilco_settings_format(const wilco_settings* settings);
WILCO_API wilco_result wilco_settings_load(const char* path, wilco_settings** settings);
WILCO_API wilco_result wilco_settings_save(const wilco_settings* settings, const char* path);

// ---- The client: one player's radio

typedef struct wilco_client wilco_client;
// A thread that does the network and the encoding for any number of clients.
typedef struct wilco_worker wilco_worker;

WILCO_API wilco_result wilco_worker_create(wilco_worker** worker);
// The thread ends with the last of its clients.
WILCO_API void wilco_worker_destroy(wilco_worker* worker);

typedef struct wilco_client_options {
  const wilco_settings* settings;  // NULL: the defaults.
  wilco_worker* worker;            // NULL: the client makes its own.
  wilco_format input;              // 48000 Hz, mono.
  wilco_format output;             // 48000 Hz, stereo.
  wilco_vec3 right, up, forward;   // The game's axes: +X, +Y and -Z.
  int32_t max_talkers;             // Played at once, 1 to 256: 32.
} wilco_client_options;

// Fills in the defaults, which the comments above give.
WILCO_API void wilco_client_options_init(wilco_client_options* options);
// `options` may be NULL.
WILCO_API wilco_result wilco_client_create(const wilco_client_options* options, wilco_client** client);
// Leaves the room.
WILCO_API void wilco_client_destroy(wilco_client* client);

// Leaves any room and starts to join the token's. WILCO_EVENT_CONNECTED or WILCO_EVENT_DISCONNECTED follows.
WILCO_API wilco_result wilco_client_join(wilco_client* client, const char* token);
WILCO_API wilco_result wilco_client_leave(wilco_client* client);

// Makes a handle with a copy of the client's settings.
WILCO_API wilco_result wilco_client_settings(const wilco_client* client, wilco_settings** settings);
WILCO_API const wilco_text* wilco_client_get(const wilco_client* client, const char* key);
// Both take effect at once.
WILCO_API wilco_result wilco_client_set_settings(wilco_client* client, const wilco_settings* settings);
WILCO_API wilco_result wilco_client_set(wilco_client* client, const char* key, const char* value);

// ---- Audio. Pushes belong to one thread at a time, and so do pulls. Unless they fail, they never lock,
// allocate or enter the kernel. `samples` counts all channels, and must be whole frames. A push may be up to
// two seconds long, and a pull up to an hour.

// Up to 10 ms of one talker: mono, after the radio effect, before gain and placing.
typedef struct wilco_talker_block {
  wilco_transmission_id transmission;
  const float* samples;  // They last for the call.
  size_t count;
  size_t start;       // Samples at WILCO_SAMPLE_RATE since the pull began.
  wilco_vec3 offset;  // Talker minus listener, if has_offset.
  wilco_bool has_offset;
  float gain;       // The net's gain, times the net's and the player's volume.
  float distance;   // On a positional net, over its range: from 1 on it should not be heard.
  wilco_bool last;  // Each talker ends with such a block, which may have no samples.
} wilco_talker_block;

// Called from inside a pull. Return true to keep the block out of the mix.
typedef wilco_bool (*wilco_talker_callback)(void* user, const wilco_talker_block* block);

WILCO_API wilco_result wilco_client_push(wilco_client* client, const float* pcm, size_t samples);
WILCO_API wilco_result wilco_client_push_s16(wilco_client* client, const int16_t* pcm, size_t samples);
WILCO_API wilco_result wilco_client_pull(wilco_client* client, float* pcm, size_t samples);
WILCO_API wilco_result wilco_client_pull_s16(wilco_client* client, int16_t* pcm, size_t samples);
// Pulls that also give each talker to the game's own audio engine.
WILCO_API wilco_result wilco_client_pull_talkers(wilco_client* client, float* pcm, size_t samples,
                                                 wilco_talker_callback on_talker, void* user);
WILCO_API wilco_result wilco_client_pull_talkers_s16(wilco_client* client, int16_t* pcm, size_t samples,
                                                     wilco_talker_callback on_talker, void* user);
// For a game that plays more than the pulls give: all that goes to the speakers, silence too, in the output's
// format and no later than it goes to the device. While these keep coming, the echo canceller uses them in
// place of what it knows from the pulls. The rules for pushes apply, and they may have a thread of their own.
WILCO_API wilco_result wilco_client_push_echo_reference(wilco_client* client, const float* pcm,
                                                        size_t samples);
WILCO_API wilco_result wilco_client_push_echo_reference_s16(wilco_client* client, const int16_t* pcm,
                                                            size_t samples);
// For a change of device, so not while a push, or a pull, is running.
WILCO_API wilco_result wilco_client_set_input_format(wilco_client* client, int32_t rate, int32_t channels);
WILCO_API wilco_result wilco_client_set_output_format(wilco_client* client, int32_t rate, int32_t channels);
WILCO_API wilco_result wilco_client_input_format(const wilco_client* client, wilco_format* format);
WILCO_API wilco_result wilco_client_output_format(const wilco_client* client, wilco_format* format);
// What to multiply the game's own music by: 1, or less while the radio is on the air. It takes no lock.
WILCO_API float wilco_client_music_gain(const wilco_client* client);

// ---- Keys, nets, and whom to hear

typedef int32_t wilco_key;
enum { WILCO_KEY_PRIMARY = 0, WILCO_KEY_SECONDARY = 1 };

// What is pushed while a key is down is sent. The secondary key wins.
WILCO_API wilco_result wilco_client_set_key(wilco_client* client, wilco_key key, wilco_bool down);
// Call it when the window loses focus.
WILCO_API wilco_result wilco_client_release_keys(wilco_client* client);
// NULL or empty is the room's default. A net that does not exist is refused when it is keyed.
WILCO_API wilco_result wilco_client_select_net(wilco_client* client, const char* net);
WILCO_API wilco_result wilco_client_cycle_net(wilco_client* client);
// While on, the microphone goes to this player's own output instead of the room.
WILCO_API wilco_result wilco_client_set_mic_test(wilco_client* client, wilco_bool on);
// Changes 10 ms of the player's voice in place, before it is encoded: mono, at WILCO_SAMPLE_RATE. It runs on
// the client's worker while the microphone is in use, so it must be quick, and may not call the client.
typedef void (*wilco_microphone_effect)(void* user, float* pcm, size_t samples);
// NULL is none. Once it returns, the one before is not running and will not be called again.
WILCO_API wilco_result wilco_client_set_microphone_effect(wilco_client* client,
                                                          wilco_microphone_effect effect, void* user);
// The relay stops sending these. Each call replaces the last. At most 1000 players, and 4096 nets.
WILCO_API wilco_result wilco_client_set_blocked_players(wilco_client* client, const char* const* players,
                                                        size_t count);
WILCO_API wilco_result wilco_client_set_nets_off(wilco_client* client, const char* const* nets, size_t count);
// Both are 0 to 1. A quality of 1 is clear; an occlusion of 1 is behind a thick wall.
WILCO_API wilco_result wilco_client_set_talker_signal(wilco_client* client, const char* player, float quality,
                                                      float occlusion);

// ---- Events and state. Names and subtitles are other people's words: show them as plain text.

typedef int32_t wilco_refusal;
enum {
  WILCO_REFUSAL_NONE = 0,
  WILCO_REFUSAL_BUSY = 2,  // A key that stays down goes on the air when a slot comes free.
  WILCO_REFUSAL_MUTED = 3,
  WILCO_REFUSAL_NOT_MEMBER = 4,  // Or there is no such net.
  WILCO_REFUSAL_NOT_ALLOWED = 5,
  WILCO_REFUSAL_VOICE_OFF = 6
};

typedef int32_t wilco_disconnect_reason;
enum {
  WILCO_DISCONNECT_LEFT = 0,
  WILCO_DISCONNECT_TOKEN_VOID = 1,
  WILCO_DISCONNECT_REMOVED = 2,
  WILCO_DISCONNECT_REPLACED = 3,  // The player was admitted again, and has a newer token.
  WILCO_DISCONNECT_KICKED = 4,
  WILCO_DISCONNECT_BANNED = 5,
  WILCO_DISCONNECT_EXPIRED = 6,
  WILCO_DISCONNECT_ROOM_CLOSED = 7,
  WILCO_DISCONNECT_DISPLACED = 8,  // Another client took the token.
  WILCO_DISCONNECT_WRONG_VERSION = 9,
  WILCO_DISCONNECT_UNREACHABLE = 10
};

typedef int32_t wilco_speech_outcome;
enum {
  WILCO_SPEECH_SAID = 0,
  WILCO_SPEECH_REFUSED = 1,
  WILCO_SPEECH_TIMED_OUT = 2,
  WILCO_SPEECH_INTERRUPTED = 3,
  WILCO_SPEECH_CANCELLED = 4
};

// In snake case, for logs. They give "unknown" for a value that is not listed above.
WILCO_API const char* wilco_refusal_name(wilco_refusal refusal);
WILCO_API const char* wilco_disconnect_reason_name(wilco_disconnect_reason reason);
WILCO_API const char* wilco_speech_outcome_name(wilco_speech_outcome outcome);

typedef struct wilco_talker {
  wilco_transmission_id transmission;
  const char* net;
  const char* player;
  const char* callsign;
  const char* text;      // What a bot says it is saying; else empty.
  const char* subtitle;  // Empty if subtitles are off.
  wilco_bool local;      // From wilco_client_play_on_net() or the microphone test.
} wilco_talker;

// Each comment names the fields of wilco_event that are set. The others are zero or empty.
typedef int32_t wilco_event_type;
enum {
  WILCO_EVENT_CONNECTED = 0,             // relay
  WILCO_EVENT_RECONNECTING = 1,          // The relay is silent; the client keeps trying.
  WILCO_EVENT_DISCONNECTED = 2,          // reason, message. Final, until the next join.
  WILCO_EVENT_NETS_CHANGED = 3,          // Or the player's standing, or a mute.
  WILCO_EVENT_TRANSMISSION_STARTED = 4,  // talker
  WILCO_EVENT_TRANSMISSION_ENDED = 5,    // talker
  WILCO_EVENT_GRANTED = 6,               // net
  WILCO_EVENT_REFUSED = 7,               // net, refusal
  WILCO_EVENT_SPEECH_ENDED = 8           // speech, outcome, refusal, unknown_net
};

typedef struct wilco_event {
  wilco_event_type type;
  wilco_disconnect_reason reason;
  wilco_refusal refusal;
  wilco_speech_outcome outcome;
  wilco_speech_id speech;
  const char* relay;
  const char* message;
  const char* net;
  wilco_talker talker;
  wilco_bool unknown_net;  // wilco_client_play_on_net() named a net that the room does not have.
} wilco_event;

// They return NULL if there is no event. A negative timeout waits for ever.
WILCO_API const wilco_event* wilco_client_poll_event(wilco_client* client);
WILCO_API const wilco_event* wilco_client_wait_event(wilco_client* client, int32_t timeout_ms);

typedef int32_t wilco_voice_state;
enum {
  WILCO_VOICE_ON = 0,
  WILCO_VOICE_DISABLED = 1,  // By the setting `enabled`.
  WILCO_VOICE_NOT_JOINED = 2,
  WILCO_VOICE_CONNECTING = 3,
  WILCO_VOICE_RECONNECTING = 4,
  WILCO_VOICE_DISCONNECTED = 5,
  WILCO_VOICE_OFF_ON_SERVER = 6
};

// Everything a heads-up display shows.
typedef struct wilco_hud {
  const char* message;  // Why voice is off, or why input_channel gives no sound. Else empty.
  const char* selected_net;
  const char* selected_net_name;
  const char* secondary_net;
  const char* transmitting_on;  // The net that is keyed, refused or not; else empty.
  const wilco_talker* on_air;
  size_t on_air_count;
  wilco_voice_state state;
  wilco_refusal refusal;    // Of the keyed transmission.
  wilco_bool transmitting;  // Keyed, and not refused.
  wilco_bool muted;
  float mic_level;     // Linear RMS, 0 to 1.
  const char* player;  // This client's own id and callsign, once it has connected.
  const char* callsign;
} wilco_hud;

WILCO_API const wilco_hud* wilco_client_hud(const wilco_client* client);

typedef int32_t wilco_net_kind;
enum {
  WILCO_NET_GLOBAL = 0,
  WILCO_NET_TEAM = 1,
  WILCO_NET_FLIGHT = 2,
  WILCO_NET_PROXIMITY = 3,
  WILCO_NET_ATC = 4,
  WILCO_NET_PRIVATE = 5
};

typedef struct wilco_net {
  const char* id;
  const char* name;
  wilco_net_kind kind;
  wilco_bool is_default;
  wilco_bool can_transmit;  // A mute does not change it.
  wilco_bool positional;
  double range_m;
} wilco_net;

typedef struct wilco_net_list {
  const wilco_net* nets;
  size_t count;
} wilco_net_list;

WILCO_API const wilco_net_list* wilco_client_nets(const wilco_client* client);

// Counts are of distinct 20 ms frames of audio, since the client was made.
typedef struct wilco_stats {
  uint64_t frames_sent;
  uint64_t frames_received;
  uint64_t frames_concealed;  // Missing when a pull needed them.
  uint64_t frames_recovered;  // Those of the concealed that FEC rebuilt.
  uint64_t frames_dropped;    // Passed over after a stall of the link.
  uint64_t events_dropped;    // When 4096 are waiting, the oldest go that nothing waits for.
  int64_t round_trip_us;
  int32_t downlink_loss_percent;
  int32_t listener_loss_percent;
  float limiter_gain;
} wilco_stats;

WILCO_API wilco_result wilco_client_stats(const wilco_client* client, wilco_stats* stats);

// ---- Sounds: recordings in memory, of up to an hour. They never change, and a client keeps what it plays.

typedef struct wilco_sound wilco_sound;

typedef struct wilco_sound_info {
  const float* samples;  // At WILCO_SAMPLE_RATE. They last as long as the handle.
  size_t count;          // Of all channels.
  int64_t duration_us;
  int32_t channels;  // 1 or 2.
} wilco_sound_info;

// The rate may be 1000 to 768000 Hz here, and more than two channels become one.
WILCO_API wilco_result wilco_sound_from_pcm(const float* pcm, size_t samples, int32_t rate, int32_t channels,
                                            wilco_sound** sound);
WILCO_API wilco_result wilco_sound_from_pcm_s16(const int16_t* pcm, size_t samples, int32_t rate,
                                                int32_t channels, wilco_sound** sound);
// A beep of 20 to 20000 Hz, for 1 to 10000 ms.
WILCO_API wilco_result wilco_sound_tone(float hz, int32_t length_ms, wilco_sound** sound);
WILCO_API wilco_result wilco_sound_to_mono(const wilco_sound* sound, wilco_sound** mono);
WILCO_API wilco_result wilco_sound_describe(const wilco_sound* sound, wilco_sound_info* info);
WILCO_API void wilco_sound_destroy(wilco_sound* sound);

// Module "files". They block on the disk, and a writer belongs to one thread at a time.
typedef struct wilco_wav_writer wilco_wav_writer;

WILCO_API wilco_result wilco_sound_load(const char* path, wilco_sound** sound);
// A 16-bit WAV file. It replaces any file there, and is complete after each write.
WILCO_API wilco_result wilco_wav_writer_create(const char* path, int32_t rate, int32_t channels,
                                               wilco_wav_writer** writer);
WILCO_API wilco_result wilco_wav_writer_write(wilco_wav_writer* writer, const float* pcm, size_t samples);
WILCO_API void wilco_wav_writer_destroy(wilco_wav_writer* writer);

// ---- Speech. Each that is accepted ends in one WILCO_EVENT_SPEECH_ENDED. `net` may be NULL for the selected
// net. `text` is the subtitle, of up to 512 bytes, or NULL. `id` may be NULL.

// Queues speech, which waits up to `patience_ms` for a slot once its turn comes, and is sent in real time.
WILCO_API wilco_result wilco_client_say(wilco_client* client, const char* net, const wilco_sound* sound,
                                        const char* text, int32_t patience_ms, wilco_speech_id* id);
// Plays speech to this player alone, as if `callsign`, which is required, had said it. `offset` is talker
// minus listener, or NULL.
WILCO_API wilco_result wilco_client_play_on_net(wilco_client* client, const char* net,
                                                const wilco_sound* sound, const char* text,
                                                const char* callsign, const wilco_vec3* offset,
                                                wilco_speech_id* id);
WILCO_API wilco_result wilco_client_cancel(wilco_client* client, wilco_speech_id id);

// ---- Sources: sound that is made as it plays. One client plays a source at a time.

typedef struct wilco_source wilco_source;

// None of them may call the client.
typedef struct wilco_source_callbacks {
  // On the thread that pulls, so it must not block. Both buffers are zero to begin with.
  void (*read)(void* user, float* left, float* right, size_t frames);
  // Optional. False when its layer goes off and when it is stopped.
  void (*set_active)(void* user, wilco_bool active);
  // Optional. The last call, once the handle is destroyed and no client holds the source. It never comes from
  // a pull, nor after a failure to create the source.
  void (*release)(void* user);
} wilco_source_callbacks;

WILCO_API wilco_result wilco_source_create(const wilco_source_callbacks* callbacks, void* user,
                                           wilco_source** source);
WILCO_API void wilco_source_destroy(wilco_source* source);

// Module "stations": internet radio, over HTTP, Icecast or SHOUTcast, in MP3, Ogg Vorbis or Ogg Opus; or an
// M3U or PLS playlist of such.
typedef int32_t wilco_station_state;
enum {
  WILCO_STATION_OFF = 0,
  WILCO_STATION_CONNECTING = 1,
  WILCO_STATION_PLAYING = 2,
  WILCO_STATION_RETRYING = 3
};

typedef struct wilco_station_status {
  const char* error;  // The latest failure, until audio comes again.
  wilco_station_state state;
} wilco_station_status;

// It connects only while it is played. The player's machine makes the request, so do not take URLs from other
// players.
WILCO_API wilco_result wilco_station_open(const char* url, wilco_source** station);
WILCO_API const wilco_station_status* wilco_station_get_status(const wilco_source* station);

// ---- Playing the game's own sounds

typedef int32_t wilco_layer;
enum {
  WILCO_LAYER_MEDIA = 0,  // Music. It ducks under the radio.
  WILCO_LAYER_ITEM = 1,   // Loops attached to things, at 0.3 of their gain.
  WILCO_LAYER_WORLD = 2,  // One-shots.
  WILCO_LAYER_UI = 3      // It cannot be switched off.
};

typedef struct wilco_play_options {
  wilco_layer layer;
  wilco_bool loop;
  float gain;  // 0 to 4: 1.
  wilco_bool has_position;
  wilco_vec3 position;
  double radius_m;  // Where a placed sound has faded to nothing: 30.
} wilco_play_options;

// Fills in the defaults: unplaced, and played once.
WILCO_API void wilco_play_options_init(wilco_play_options* options, wilco_layer layer);
// `facing` and `up` may be NULL, for the axes' own.
WILCO_API wilco_result wilco_client_set_listener(wilco_client* client, const wilco_vec3* position,
                                                 const wilco_vec3* facing, const wilco_vec3* up);
// With NULL options a sound is on the world layer, and a source on the media layer. `id` may be NULL. At most
// 256 play at once.
WILCO_API wilco_result wilco_client_play(wilco_client* client, const wilco_sound* sound,
                                         const wilco_play_options* options, wilco_sound_id* id);
WILCO_API wilco_result wilco_client_play_source(wilco_client* client, wilco_source* source,
                                                const wilco_play_options* options, wilco_sound_id* id);
// They ignore a sound that has ended.
WILCO_API wilco_result wilco_client_set_position(wilco_client* client, wilco_sound_id id,
                                                 const wilco_vec3* position);
WILCO_API wilco_result wilco_client_set_gain(wilco_client* client, wilco_sound_id id, float gain);
WILCO_API wilco_result wilco_client_stop(wilco_client* client, wilco_sound_id id);

// ---- Module "devices": the microphone and the speakers, for a game that does not push and pull itself

typedef struct wilco_devices wilco_devices;

typedef struct wilco_device_options {
  wilco_bool input;                 // True. False: the game pushes.
  wilco_bool output;                // True. False: the game pulls.
  int32_t output_block_ms;          // 5 to 100: 20.
  wilco_talker_callback on_talker;  // Optional: given to each pull.
  void* user;
} wilco_device_options;

typedef int32_t wilco_device_state;
enum {
  WILCO_DEVICE_OFF = 0,
  WILCO_DEVICE_OPENING = 1,
  WILCO_DEVICE_OPEN = 2,
  WILCO_DEVICE_FALLBACK = 3,    // The default stands in for the one that the settings name.
  WILCO_DEVICE_UNAVAILABLE = 4  // None will open. It keeps trying.
};

typedef struct wilco_device_status {
  const char* name;              // Of the named device while it is open; else empty.
  const char* message;           // For people, in the last two states.
  const char* const* available;  // The values for the setting input_device, or output_device.
  size_t available_count;
  wilco_device_state state;
} wilco_device_status;

WILCO_API void wilco_device_options_init(wilco_device_options* options);
// `options` may be NULL. A missing device is no failure. While they are open, leave the pushes, pulls and
// formats of the directions that they run to them. It fails with WILCO_ERROR_WRONG_STATE if another handle
// runs one of those.
WILCO_API wilco_result wilco_devices_open(wilco_client* client, const wilco_device_options* options,
                                          wilco_devices** devices);
WILCO_API const wilco_device_status* wilco_devices_input(const wilco_devices* devices);
WILCO_API const wilco_device_status* wilco_devices_output(const wilco_devices* devices);
// Call it before any SDL_Quit() of the game's own.
WILCO_API void wilco_devices_destroy(wilco_devices* devices);

#ifdef __cplusplus
}
#endif

#endif
