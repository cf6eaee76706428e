#pragma once

// The microphone and the speakers, through SDL2, for a game that does not push and pull samples itself.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "wilco/client.h"

namespace wilco::sdk {

enum class DeviceState {
  kOff,          // Not wanted: see DeviceOptions, and for the microphone `enabled` and `transmit`.
  kOpening,      // Only until the first attempt has ended.
  kOpen,         // The device that the settings name, or the system's default if they name none.
  kFallback,     // The named one is unplugged or will not open. The default stands in until it is back.
  kUnavailable,  // None will open, so the player only listens, or only sends. It keeps trying.
};

struct DeviceStatus {
  DeviceState state = DeviceState::kOpening;
  std::string name;                    // Of the named device while it is open; else empty.
  std::string message;                 // For people, in kFallback and kUnavailable; else empty.
  std::vector<std::string> available;  // What is plugged in: the values for input_device or output_device.

  bool operator==(const DeviceStatus&) const = default;
};

struct DeviceOptions {
  bool input = true;                           // False: the game calls push() itself.
  bool output = true;                          // False: the game calls pull() itself.
  std::chrono::milliseconds output_block{20};  // 5 to 100. Less is sooner, and likelier to crackle.
  TalkerSink* talkers = nullptr;               // Given to each pull(). It must outlive the Devices.
};

// Runs one client's push() and pull(). It follows the client's settings (input_device, output_device, enabled
// and transmit) and the system's devices on a thread of its own, so the game has nothing to poll.
class Devices {
 public:
  // A missing device is no failure: see input() and output(). It fails with kInvalidArgument for an option,
  // with kWrongState if another runs that direction of the client, and with kIo if SDL cannot start at all.
  // Destroy it before the client, and before any SDL_Quit(). Meanwhile leave push(), pull() and the formats
  // of the directions that it runs to it.
  static Result<std::unique_ptr<Devices>> open(Client& client, const DeviceOptions& options = {});
  // Closes the devices.
  virtual ~Devices() = default;

  // From any thread. They never wait for a device.
  virtual DeviceStatus input() const = 0;
  virtual DeviceStatus output() const = 0;
};

}  // namespace wilco::sdk
