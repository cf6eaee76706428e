#pragma once

#include "services/relay/core/hosted_room.h"

namespace wilco::relay {

// Carries one talker's records to their listeners' bundles. It lasts for one packet.
class FanOut {
 public:
  FanOut(Context& context, Connection& talker, Time now)
      : context_(context), talker_(talker), seat_(talker.seat), room_(talker.seat.room), now_(now) {}

  void operator()(const wire::Voice& voice);
  void operator()(const wire::Silence& silence);
  void operator()(const wire::Over& over);
  // From a listener who missed an introduction.
  void operator()(const wire::Who& who);

 private:
  routing::Transmission* find(model::TransmissionId id) const;
  routing::Transmission* admit(const wire::Talk& talk);
  routing::Transmission* start(const wire::Talk& talk);
  void tell_standing(const routing::Transmission& transmission, const wire::Talk& talk);
  void introduce(Connection& listener, const routing::Hearing& hearing);
  void add_context(Connection& connection, const routing::Member& listener, routing::Hearing& hearing);
  std::size_t deliver(routing::Transmission& transmission, auto&& add_record);

  Context& context_;
  Connection& talker_;
  Seat& seat_;
  HostedRoom& room_;
  Time now_;
};

}  // namespace wilco::relay
