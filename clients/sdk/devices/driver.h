#pragma once

#include <climits>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "wilco/client.h"

namespace wilco::devices {

enum class Direction { kOutput, kInput };

// The process's one hold on SDL's audio. SDL counts holds, so a game's own use of it is not disturbed.
class Driver {
 public:
  static sdk::Result<std::shared_ptr<Driver>> share();
  ~Driver();

  // SDL's device calls are not safe between threads. Hold this for all that follows, and for any
  // DeviceStream.
  std::mutex mutex;
  int open_streams = 0;
  std::set<std::pair<const sdk::Client*, Direction>> claims;  // Each has one thread to push, or to pull.

  // SDL never reconnects to a sound server that came late or was restarted, so its list of devices would
  // stay as it was. Does nothing while a stream is open.
  void restart();
  std::vector<std::string> list(Direction direction) const;
  // Whether the system would move a stream from its last microphone to a copy of what the speakers play.
  bool default_input_may_be_speakers() const;
  // Why it is not running; else empty.
  const std::string& error() const { return error_; }

 private:
  Driver() { restart(); }

  bool running_ = false;
  int best_rank_ = INT_MAX;  // Of the drivers that have run.
  std::string error_;
};

}  // namespace wilco::devices
