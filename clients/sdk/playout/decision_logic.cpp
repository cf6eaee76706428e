#include "clients/sdk/playout/decision_logic.h"

#include "clients/sdk/playout/decoder.h"

namespace wilco::playout {
namespace {

using Packet = PacketBuffer::Packet;

// Speech that a stall has made later than this is dropped, or all that follows it would be as late.
constexpr dsp::Samples kMaxLateness = dsp::milliseconds(1500);
// Speech that is already playing may be this much later still, so that it is cut once and not frame by frame.
constexpr dsp::Samples kLatenessSlack = dsp::milliseconds(200);
// An underrun this soon after another is no accident, and the delay that it adds is kept.
constexpr Tick kRepeatedUnderrun = 10;

bool can_recover_from(const PlayoutStatus& status, const Packet& packet) {
  return !packet.is_silence() && !packet.resumes && carries_fec(status.packets.payload(packet));
}

// The audio that has arrived beyond the next frame.
dsp::Samples buffered(const PlayoutStatus& status) {
  return (status.packets.newest()->tick - status.next) * dsp::kFrame;
}

// Whether the sender has stopped, for now or for good, so that waiting would bring no more.
bool is_complete(const PlayoutStatus& status) { return status.end || status.packets.newest()->is_silence(); }

// A silence can be any length, so each talkspurt starts exactly on target.
Decision between_talkspurts(const PlayoutStatus& status) {
  const Packet* first = status.packets.first_from(status.next);
  if (first == nullptr) {
    const bool over = status.end && status.now >= status.end->arrival + status.delays.reorder_wait();
    return {over ? Operation::kEnd : Operation::kSilence};
  }
  if (first->is_silence()) return {Operation::kStop, first->tick + 1};
  const Tick tick = first->tick - (first->tick > status.next && can_recover_from(status, *first) ? 1 : 0);
  const dsp::Samples due = tick * dsp::kFrame + status.delays.target(status.depth);
  if (status.now < std::min(due, first->arrival + DelayManager::kMaxDepth)) return {Operation::kSilence};
  return {Operation::kStart, tick};
}

// The newest frame is never stale: if frames keep coming that late, it is the link's new delay.
bool is_stale(const PlayoutStatus& status) {
  const bool interrupted = status.waited > 0 || status.lost > 0;
  const dsp::Samples lateness = status.now - status.next * dsp::kFrame - status.delays.base();
  return status.next < status.packets.newest()->tick &&
         lateness > kMaxLateness + (interrupted ? 0 : kLatenessSlack);
}

// A few milliseconds of concealment in place of speech are heard less than the same inserted into it.
bool can_keep_timing(const PlayoutStatus& status) {
  if (status.waited == 0 || status.waited > dsp::kFrame || status.since_gap < kRepeatedUnderrun) return false;
  const Packet* following = status.packets.find(status.next + 1);
  return status.waited < dsp::kFrame || (following != nullptr && !following->is_silence());
}

Decision at_gap(const PlayoutStatus& status) {
  const Packet* later = status.packets.first_from(status.next);
  if (later == nullptr && !status.end) return {Operation::kWait};
  const bool adjacent = later != nullptr && later->tick == status.next + 1;
  if (adjacent && can_recover_from(status, *later)) return {Operation::kRecover};
  const dsp::Samples overtaken_at = later != nullptr ? later->arrival : status.end->arrival;
  const dsp::Samples reorder_wait = status.delays.reorder_wait();
  if (reorder_wait > 0 && status.now < overtaken_at + reorder_wait) return {Operation::kWait};
  // Only the end is left. Concealing all the way there would just hold up the squelch.
  if (later == nullptr)
    return {Operation::kEnd, std::min(status.end->tick, status.next + Decoder::kMaxConcealed)};
  // What went missing was the mark of a silence.
  if (later->resumes && (adjacent || status.lost > 0)) return {Operation::kStop, status.next};
  const bool faded_out = status.lost >= Decoder::kMaxConcealed;
  const bool behind = status.waited < dsp::kFrame && excess_delay(status) >= dsp::kFrame;
  return {faded_out && behind ? Operation::kSkip : Operation::kConceal};
}

}  // namespace

Decision decide(const PlayoutStatus& status) {
  if (status.end && status.next >= status.end->tick) return {Operation::kEnd};
  if (!status.in_talkspurt) return between_talkspurts(status);
  const Packet* packet = status.packets.find(status.next);
  if (packet == nullptr) return at_gap(status);
  if (packet->is_silence()) return {Operation::kStop, status.next + 1};
  if (is_stale(status)) return {Operation::kDiscard};
  return {can_keep_timing(status) ? Operation::kResume : Operation::kNormal};
}

dsp::Samples excess_delay(const PlayoutStatus& status) {
  const dsp::Samples excess = status.now - status.next * dsp::kFrame - status.delays.target(status.depth);
  if (excess <= 0 || is_complete(status)) return excess;
  const dsp::Samples spare = buffered(status) + dsp::kFrame - status.delays.depth(status.depth);
  return std::clamp<dsp::Samples>(spare, 0, excess);
}

}  // namespace wilco::playout
