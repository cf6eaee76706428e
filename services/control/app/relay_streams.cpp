#include "services/control/app/relay_streams.h"

#include <spdlog/spdlog.h>

namespace wilco::control {
namespace {

// The core sends a congested relay next to nothing, so the backlog never gets far above this.
constexpr std::size_t kCongestedBacklog = 1 << 20;
constexpr Duration kLongestCongestion = std::chrono::seconds(60);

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
  auto name = control_.relay_hello(*hello);
  WILCO_TRY(name);
  if (const CallPtr former = std::exchange(streams_[*name], {call}).call) {
    former->abort({ErrorCode::kUnavailable, "the relay has opened a newer stream"});
  }
  return name;
}

void RelayStreams::notice_losses() {
  std::erase_if(streams_, [&](const auto& entry) {
    const Call& call = *entry.second.call;
    if (!call.is_over()) return false;
    const bool ended_by_control = call.code() != grpc::CANCELLED && call.code() != grpc::OK;
    control_.relay_lost(entry.first, ended_by_control);
    return true;
  });
}

void RelayStreams::drop(const std::string& relay, const char* why) {
  spdlog::warn("giving up on relay {}: {}", relay, why);
  streams_.at(relay).call->abort(
      {ErrorCode::kUnavailable, fmt::format("control gave up on this relay: {}", why)});
}

void RelayStreams::note_congestion() {
  const Time now = control_.world().clock.now;
  for (auto& [relay, stream] : streams_) {
    if (stream.call->is_over()) continue;
    const bool congested = stream.call->backlog() > kCongestedBacklog;
    control_.relay_congested(relay, congested);
    stream.congested_since = congested ? std::min(stream.congested_since, now) : kNever;
    if (stream.congested_since <= now - kLongestCongestion) drop(relay, "it does not keep up");
  }
}

void RelayStreams::send_feeds(bool lease_lapsed) {
  note_congestion();
  for (RelayFeed& owed : control_.take_feeds()) {
    RelayStream& stream = streams_.at(owed.relay);
    owed.feed.lease_lapsed = owed.feed.lease_lapsed || lease_lapsed;
    stream.encoder.encode(owed.feed, [&](const v1::AttachResponse& part) { stream.call->write(part); });
    for (const model::RoomUpdate& room : owed.feed.rooms)
      metrics_.positions_sent.Increment(room.positions.size());
  }
  const FleetLog log = control_.world().fleet.take_log();
  for (const std::string& warning : log.warnings) spdlog::warn("{}", warning);
  if (log.moves_undone > 0) metrics_.moves_undone.Increment(log.moves_undone);
}

}  // namespace wilco::control
