#pragma once

#include <map>

#include "clients/sdk/devices/device_stream.h"

namespace wilco::devices {

using Clock = std::chrono::steady_clock;

// Keeps one direction on the best device that will open: the named one, else the default, else none.
//
// It is closed, or has one stream. The next device is opened before the last is let go, and started only
// after, so a failed change costs no sound and two threads never push, or pull, at once. A device that
// refuses is left alone for a while, or until the list of devices changes.
class Port {
 public:
  Port(Driver& driver, sdk::Client& client, Direction direction, const sdk::DeviceOptions& options)
      : driver_(driver), client_(client), direction_(direction), options_(options) {}

  // Returns whether the stream had lost its device.
  bool close_if_lost();
  sdk::DeviceStatus update(bool wanted, const std::string& name, Clock::time_point now);
  void close();
  bool is_open() const { return stream_ != nullptr; }

 private:
  struct OpenFailure {
    std::string cause;
    Clock::time_point retry_at;
  };

  // Whether that device is open now. If it will not open, the stream that was playing plays on.
  bool move_to(const std::string& device, Clock::time_point now);
  std::string default_device() const;
  std::string why_not(const std::string& name, const std::string* device) const;
  std::string why_none() const;

  Driver& driver_;
  sdk::Client& client_;
  Direction direction_;
  sdk::DeviceOptions options_;
  std::unique_ptr<DeviceStream> stream_;
  std::vector<std::string> available_;
  std::map<std::string, OpenFailure> failures_;  // By device, since the list last changed.
};

}  // namespace wilco::devices
