#pragma once

#include "clients/sdk/capture/uplink.h"
#include "clients/sdk/session/receiver.h"

namespace wilco::sdk {

// Hands encoded speech to this client's own receiver, as a relay would to another's. That is what makes
// local speech and the microphone test sound exactly like the real thing.
class Loopback final : public capture::Uplink {
 public:
  struct LocalIdentity {
    std::string player;
    std::string callsign;
    std::string net_id;
    std::optional<link::Bearing> bearing;
  };

  // `identify` is asked at the start of each transmission.
  Loopback(Receiver& receiver, std::function<LocalIdentity()> identify)
      : receiver_(receiver), identify_(std::move(identify)) {}

  void begin(model::NetKey net, std::string_view text, Time now) override {
    const LocalIdentity who = identify_();
    const model::TalkerId talker{std::hash<std::string>{}(who.player)};
    id_ = receiver_.start_local({talker, net, who.player, who.callsign, text}, who.net_id, now);
    if (who.bearing) receiver_.bearing(id_, *who.bearing);
    tick_ = 0;
    resumes_ = true;
  }

  void frame(Bytes payload, bool last, Time now) override {
    receiver_.frame(id_, {tick_++, resumes_, payload}, now);
    resumes_ = false;
    if (last) end(now);
  }

  void silence(Time now) override {
    if (!resumes_) receiver_.quiet(id_, tick_, tick_, now);
    ++tick_;
    resumes_ = true;
  }

  void end(Time now) override { receiver_.end(id_, tick_, now); }

  bool connected() const override { return true; }
  model::Floor floor() const override { return model::Floor::kGranted; }
  int listener_loss_percent() const override { return 0; }
  std::optional<Time> boundary_hint(Time /*now*/) const override { return std::nullopt; }

 private:
  Receiver& receiver_;
  std::function<LocalIdentity()> identify_;
  TransmissionId id_{};
  std::int64_t tick_ = 0;
  bool resumes_ = true;
};

}  // namespace wilco::sdk
