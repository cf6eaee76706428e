#pragma once

#include "clients/sdk/capture/uplink.h"

namespace wilco::sdk {

// Lets the player's microphone and queued speech outlive the rooms that they talk to. With no target, speech
// goes nowhere. Switch only between transmissions.
class UplinkSwitch final : public capture::Uplink {
 public:
  void connect(capture::Uplink* target) { target_ = target; }

  void begin(model::NetKey net, std::string_view text, Time now) override {
    if (target_ != nullptr) target_->begin(net, text, now);
  }
  void frame(Bytes payload, bool last, Time now) override {
    if (target_ != nullptr) target_->frame(payload, last, now);
  }
  void silence(Time now) override {
    if (target_ != nullptr) target_->silence(now);
  }
  void end(Time now) override {
    if (target_ != nullptr) target_->end(now);
  }

  bool connected() const override { return target_ != nullptr && target_->connected(); }
  model::Floor floor() const override {
    return target_ != nullptr ? target_->floor() : model::Floor::kUnknown;
  }
  int listener_loss_percent() const override {
    return target_ != nullptr ? target_->listener_loss_percent() : 0;
  }
  std::optional<Time> boundary_hint(Time now) const override {
    return target_ != nullptr ? target_->boundary_hint(now) : std::nullopt;
  }

 private:
  capture::Uplink* target_ = nullptr;
};

}  // namespace wilco::sdk
