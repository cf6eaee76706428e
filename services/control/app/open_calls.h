#pragma once

#include <unordered_map>

#include "services/control/app/call.h"
#include "services/control/core/state.h"

namespace wilco::control {

// The leader's calls, by key. It holds each key to a number of calls and to an amount of replies that it has
// not read, so that no key can use up control's memory. Call note_ended() for each that was admitted.
class OpenCalls {
 public:
  explicit OpenCalls(std::size_t most_per_key) : most_per_key_(most_per_key) {}

  Status admit(const CallPtr& call, const KeyRecord& key);
  void note_ended(const CallPtr& call);

  // Whether the key should be given no more large replies for now.
  bool is_backed_up(const std::string& key_id) const;
  // For each such key, cancels the calls that have gone longest without reading.
  void cancel_stalled(Time now);

  void end_streams_of_revoked_keys(const State& state);
  void abort_all(const Error& error);

 private:
  struct Load {
    std::size_t unary = 0;
    std::size_t streams = 0;  // Counted apart, so that a key's streams do not shut out its writes.
    std::shared_ptr<std::size_t> unsent = std::make_shared<std::size_t>();

    std::size_t& count_of(const Call& call) { return call.method().server_streaming() ? streams : unary; }
  };
  struct Holder {
    std::string key_id;
    std::string key_hash;
    Load* load;
  };

  const std::size_t most_per_key_;
  ByName<Load> loads_;
  std::unordered_map<CallPtr, Holder> calls_;
};

}  // namespace wilco::control
