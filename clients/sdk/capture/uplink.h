#pragma once

#include <optional>
#include <string_view>

#include "libs/model/basics.h"
#include "libs/model/ids.h"
#include "libs/model/reasons.h"

namespace wilco::capture {

// Where encoded speech goes: to a relay, or straight back to this client's own playout. Between begin() and
// the end there is one frame() or silence() for each 20 ms.
class Uplink {
 public:
  virtual ~Uplink() = default;

  virtual void begin(model::NetKey net, std::string_view text, Time now) = 0;
  // With `last`, it also ends the transmission.
  virtual void frame(Bytes payload, bool last, Time now) = 0;
  virtual void silence(Time now) = 0;
  virtual void end(Time now) = 0;

  virtual bool connected() const = 0;
  // Of the latest transmission.
  virtual model::Floor floor() const = 0;
  virtual int listener_loss_percent() const = 0;
  // When frames should leave, give or take a multiple of 20 ms, to share datagrams with other talkers'.
  virtual std::optional<Time> boundary_hint(Time now) const = 0;
};

}  // namespace wilco::capture
