#pragma once

#include <cstdint>

#include "clients/sdk/devices/driver.h"
#include "wilco/devices.h"

namespace wilco::devices {

// One open device, whose thread calls the client's push() or pull().
class DeviceStream {
 public:
  // An empty name is the system's default.
  static sdk::Result<std::unique_ptr<DeviceStream>> open(Driver& driver, sdk::Client& client,
                                                         Direction direction, const std::string& name,
                                                         const sdk::DeviceOptions& options);
  ~DeviceStream();
  DeviceStream(const DeviceStream&) = delete;
  DeviceStream& operator=(const DeviceStream&) = delete;

  // Stop any other stream of this direction first.
  sdk::Status start();
  bool is_lost() const;
  const std::string& name() const { return name_; }

 private:
  DeviceStream(Driver& driver, sdk::Client& client, Direction direction, std::string name,
               sdk::TalkerSink* talkers);
  static void on_block(void* self, std::uint8_t* bytes, int size);

  Driver& driver_;
  sdk::Client& client_;
  Direction direction_;
  std::string name_;
  sdk::TalkerSink* talkers_;
  std::uint32_t id_ = 0;
  sdk::Format format_;
};

}  // namespace wilco::devices
