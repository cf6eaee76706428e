#include "services/control/app/relay_streams.h"

#include <spdlog/spdlog.h>

#include "libs/rpc/relay_messages.h"

namespace wilco::control {
namespace {

// A relay this far behind is better served by a new snapshot.
constexpr std::size_t kMostRelayBacklog = 256 << 20;
constexpr std::size_t kCongestedBacklog = 1 << 20;

}  // namespace

void RelayStreams::attach(const CallPtr& call) {
  const auto each = [this, call, name = std::string()](const v1::AttachRequest& request) mutable {
    if (!name.empty()) {
      const model::RelayReport report = rpc::from_proto(request.report());
      metrics_.sample_links(report);
      return control_.relay_report(name, report);
    }
    auto greeted = greet(call, request);
    if (!greeted.ok()) return call->fail(greeted.error());
    name = *std::move(greeted);
  };
  call->read_all<v1::AttachRequest>(each, [call] { call->finish(grpc::Status::OK); });
}

Result<std::string> RelayStreams::greet(const CallPtr& call, const v1::AttachRequest& request) {
  if (!request.has_hello()) return invalid_argument("the first message must be a hello");
  const auto hello = rpc::from_proto(request.hello());
  WILCO_TRY(hello);
  notice_losses();
  WILCO_TRY(control_.relay_hello(*hello));
  if (const CallPtr former = std::exchange(streams_[hello->name], call)) {
    former->abort({ErrorCode::kUnavailable, "the relay has opened a newer stream"});
  }
  return hello->name;
}

void RelayStreams::notice_losses() {
  std::erase_if(streams_, [&](const auto& entry) {
    if (!entry.second->is_over()) return false;
    control_.relay_lost(entry.first);
    return true;
  });
}

void RelayStreams::drop(const std::string& relay, const char* why) {
  spdlog::warn("giving up on relay {}: {}", relay, why);
  streams_.at(relay)->abort({ErrorCode::kUnavailable, fmt::format("control gave up on this relay: {}", why)});
}

void RelayStreams::send_feeds(bool lease_lapsed) {
  for (const auto& [relay, call] : streams_) {
    if (!call->is_over()) control_.relay_congested(relay, call->backlog() > kCongestedBacklog);
  }
  for (const RelayFeed& owed : control_.take_feeds()) {
    Call& call = *streams_.at(owed.relay);
    if (call.backlog() > kMostRelayBacklog) drop(owed.relay, "it does not keep up");
    rpc::split_feed(owed.feed, [&](v1::AttachResponse& part) {
      part.set_lease_lapsed(lease_lapsed);
      call.write(part);
    });
    for (const model::RoomUpdate& room : owed.feed.rooms)
      metrics_.positions_sent.Increment(room.positions.size());
  }
}

}  // namespace wilco::control
