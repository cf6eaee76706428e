#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>

#include "clients/sdk/capture/encoder.h"
#include "clients/sdk/capture/uplink.h"

namespace wilco::capture {

struct QueuedSpeech {
  std::uint64_t id = 0;
  std::optional<model::NetKey> net;   // Absent: the default one, when its turn comes.
  std::span<const float> pcm;         // Mono.
  std::shared_ptr<const void> owner;  // Of the samples.
  std::string text;
  Duration patience{};  // For a slot, from the moment it first asks.
};

enum class Outcome : std::uint8_t { kSaid, kRefused, kTimedOut, kInterrupted, kCancelled };

// Says recorded speech, one after another: asks for a slot, waits for it, and sends in real time.
class Announcer {
 public:
  // It may not call the Announcer back.
  using Report = std::function<void(std::uint64_t id, Outcome outcome, model::Floor floor)>;

  Announcer(Uplink& uplink, Report report) : uplink_(uplink), report_(std::move(report)) {}

  void configure(const EncoderSettings& settings) { encoder_.configure(settings); }
  void set_default_net(model::NetKey net) { default_net_ = net; }
  void add(QueuedSpeech speech) { queue_.push_back(std::move(speech)); }
  void cancel(std::uint64_t id, Time now);
  void cancel_all(Time now);
  // Ends the speeches that are for any of these nets, as if the relay had refused them as kNotMember.
  void refuse(const std::set<model::NetKey>& nets, Time now);
  // Gives up the uplink, if it has it.
  void interrupt(Time now);

  // Returns when to call again. With `may_start` false, the next speech waits.
  Time poll(bool may_start, Time now);

  bool is_idle() const { return queue_.empty(); }

 private:
  void start(Time now);
  void tick(Time now);
  void send_frame(Time now);
  void finish(Outcome outcome, Time now);

  Uplink& uplink_;
  Report report_;
  Encoder encoder_;
  model::NetKey default_net_{};
  std::deque<QueuedSpeech> queue_;

  bool started_ = false;  // The first of the queue has the uplink.
  model::NetKey net_{};   // That it began on.
  std::size_t sent_ = 0;  // Samples.
  Time next_tick_;
  Time give_up_;
};

}  // namespace wilco::capture
