#include "services/relay/core/client_connection.h"

#include "services/relay/core/hosted_room.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// A client that only listens pings every 4 s.
constexpr Duration kLiveFor = 5s;
// A packet that comes this soon may have been sent by a process that has since died.
constexpr Duration kInFlightFor = 500ms;
constexpr Duration kReportQualityEvery = 5s;

}  // namespace

ClientConnection::ClientConnection(wire::ConnectionId id, const Origin& origin,
                                   const crypto::TransportKeys& keys, const Path& path, Seat& seat,
                                   std::pmr::memory_resource* memory, Time now)
    : id_(id),
      seat_(seat),
      heard_at_(now),
      cipher_(keys),
      subscriber_(seat.member, cipher_, path, seat.room.ready_downlinks(), memory),
      origin_(origin) {}

bool ClientConnection::is_live(Time now) const { return now - heard_at_ < kLiveFor; }

bool ClientConnection::outlasts_rival(Time now) {
  contested_at_ = std::min(contested_at_, now);
  return heard_at_ - contested_at_ > kInFlightFor;
}

bool ClientConnection::take_quality_report(Time now) {
  if (now < report_quality_at_) return false;
  report_quality_at_ = now + kReportQualityEvery;
  return true;
}

}  // namespace wilco::relay
