#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "wilco/result.h"

namespace wilco::sdk {

enum class KeyMode { kPtt, kVox, kOpen };
// What opens VOX. kAuto is kSpeech until the player sets vox_threshold, and kLevel from then on.
enum class VoxTrigger { kAuto, kSpeech, kLevel };
enum class Signal { kVoice, kMusic };

struct Layers {
  bool voice = true;
  bool item = true;
  bool media = true;
  bool world = true;

  bool operator==(const Layers&) const = default;
};

// The player's choices. Each field's name is its key.
struct Settings {
  bool enabled = true;       // Off: no voice is sent or received.
  bool transmit = true;      // Off: listen only.
  std::string input_device;  // For whoever opens the devices. Empty is the system's default.
  std::string output_device;
  KeyMode key_mode = KeyMode::kPtt;
  std::string secondary_net;    // Empty: the first flight net.
  float vox_threshold = 0.03F;  // Linear RMS, 0 to 1.
  float mic_gain = 1;           // 0 to 4.
  bool noise_filter = true;
  bool echo_cancel = true;
  bool vad = true;  // Silence sends no audio.
  bool vbr = true;
  Signal signal = Signal::kVoice;
  int bitrate = 24'000;   // Bits a second, 6000 to 128000.
  int jitter_frames = 3;  // Of 20 ms, 1 to 12: the depth until a link is known, or for good if not adaptive.
  bool jitter_adaptive = true;
  bool radio_effect = true;
  bool subtitles = true;
  float ducking = 0.55F;                                    // How far music drops under the radio, 0 to 1.
  float volume = 1;                                         // Of everything. All volumes are 0 to 2.
  std::map<std::string, float, std::less<>> net_volume;     // By net id.
  std::map<std::string, float, std::less<>> player_volume;  // By player id.
  Layers layers;
  bool mono = false;
  bool auto_gain = true;  // Brings soft and loud speech to one level.
  int input_channel = 0;  // The only channel of the input that is used, 1 to 255. 0 is all of them.
  VoxTrigger vox_trigger = VoxTrigger::kAuto;

  bool operator==(const Settings&) const = default;

  // Whether VOX opens for speech of any level, and not at vox_threshold.
  bool vox_follows_speech() const;

  // Sets one value from text: ("bitrate", "32000"), ("layers.media", "off"), ("net_volume.atc", "0.5").
  // ("layers", "voice,item") switches the named layers on and the rest off. Letter case matters only in ids
  // and device names. Fails with kInvalidArgument, naming the key and what it allows.
  Status set(std::string_view key, std::string_view value);
  // One value, in the form that set() takes. A volume that was never set is "1". It fails as set() does.
  Result<std::string> get(std::string_view key) const;

  // Fails as set() does, for the first field that is out of range.
  Status validate() const;

  struct Entry {
    std::string key;
    std::string value;
  };
  // Everything, in the form that set() takes.
  std::vector<Entry> entries() const;
};

}  // namespace wilco::sdk
