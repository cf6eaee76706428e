#include "services/control/app/position_stream.h"

#include "services/control/app/specs.h"
#include "services/control/core/presence.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {
namespace {

struct PositionStream {
  Call& call;
  World& world;
  ControlMetrics& metrics;
  std::array<std::uint64_t, 5> totals{};  // By MoveOutcome.
  Time next_summary{};
  ByName<Time> renewals_seen;  // Only of rooms that have had one.
  std::vector<std::string> renewed_rooms;

  std::uint64_t& total(MoveOutcome outcome) { return totals.at(static_cast<std::size_t>(outcome)); }

  v1::StreamPositionsResponse summary() {
    v1::StreamPositionsResponse response;
    response.set_accepted(total(MoveOutcome::kAccepted));
    response.set_unknown(total(MoveOutcome::kUnknown));
    response.set_without_position(total(MoveOutcome::kWithoutPosition));
    response.set_stale(total(MoveOutcome::kStale));
    response.set_invalid(total(MoveOutcome::kInvalid));
    rpc::assign(*response.mutable_renewed_rooms(), std::exchange(renewed_rooms, {}));
    return response;
  }

  void notice_renewals(const std::string& name) {
    const Room* room = find_in(world.state.rooms, name);
    if (room == nullptr || room->tokens_renewed_at == Time{}) return;
    const bool is_news =
        std::exchange(renewals_seen[name], room->tokens_renewed_at) != room->tokens_renewed_at;
    if (is_news && std::ranges::count(renewed_rooms, name) == 0) renewed_rooms.push_back(name);
  }

  Status take(const v1::StreamPositionsRequest& request) {
    const auto sampled = time_from(request.sample_time(), "sample_time");
    WILCO_TRY(sampled);
    PositionBatch batch(world, request.room(),
                        request.has_sample_time() ? std::optional(*sampled) : std::nullopt);
    const std::uint64_t before = total(MoveOutcome::kAccepted);
    for (const v1::PlayerPosition& at : request.positions())
      ++total(batch.move(at.player(), {at.x(), at.y(), at.z()}));
    const auto accepted = static_cast<double>(total(MoveOutcome::kAccepted) - before);
    metrics.positions_accepted.Increment(accepted);
    metrics.positions_skipped.Increment(request.positions_size() - accepted);
    notice_renewals(request.room());

    // A caller that never reads gets no more summaries, and costs no memory.
    if ((world.clock.now >= next_summary || !renewed_rooms.empty()) && call.backlog() == 0) {
      call.write(summary());
      next_summary = world.clock.now + std::chrono::seconds(1);
    }
    return {};
  }
};

}  // namespace

void serve_positions(const CallPtr& call, World& world, ControlMetrics& metrics) {
  const auto stream = std::make_shared<PositionStream>(PositionStream{*call, world, metrics});
  const auto each = [stream](const v1::StreamPositionsRequest& request) {
    const Status status = stream->take(request);
    if (!status.ok()) stream->call.fail(status.error());
  };
  call->read_all<v1::StreamPositionsRequest>(each, [stream] { stream->call.reply(stream->summary()); });
}

}  // namespace wilco::control
