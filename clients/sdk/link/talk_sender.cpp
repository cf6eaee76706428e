#include "clients/sdk/link/talk_sender.h"

#include <algorithm>

namespace wilco::link {
namespace {

constexpr int kOverCopies = 3;
// The start of a silence is marked more than once, lest it be concealed as loss; then only to keep the slot.
constexpr std::uint32_t kLeadingMarks = 3;
constexpr std::uint32_t kTicksBetweenMarks = 10;
constexpr std::uint32_t kLongestMarkedSilence = 1000;

}  // namespace

// A random first number keeps a restarted client's transmissions apart from those of the one before.
TalkSender::TalkSender(const Connections& connections, Observer& observer, crypto::Random& random)
    : connections_(connections), observer_(observer), id_(random.next<model::TransmissionId>()) {}

model::TransmissionId TalkSender::begin(model::NetKey net, std::string_view text, Time now) {
  // The relay takes a new number as the end of the old one, so the repeats can go.
  end(now);
  repeat_over_at_ = kNever;
  id_ = model::TransmissionId{static_cast<std::uint32_t>(id_) + 1};
  net_ = net;
  text_ = text.size() <= model::kMaxSubtitleBytes ? text : std::string_view{};
  floor_ = model::Floor::kUnknown;
  keyed_ = resumes_ = true;
  sequence_ = 0;
  silent_ticks_ = 0;
  overs_sent_ = 0;
  return id_;
}

wire::Talk TalkSender::talk_for(const RelayConnection& connection, std::uint16_t sequence) const {
  const model::Floor seen = connection.floor_of(id_);
  const std::string_view text = seen == model::Floor::kUnknown ? std::string_view(text_) : std::string_view{};
  return {id_, net_, sequence, seen, floor_ == model::Floor::kGranted, text};
}

bool TalkSender::must_wait(const RelayConnection& connection, Time now) const {
  // The player's team or nets may have changed while the link was down, which only a briefing will show.
  const auto is_up = [&](const auto& other) { return other->is_briefed() && now < other->doubtful_at(); };
  if (!connection.is_briefed() && std::ranges::none_of(connections_, is_up)) return true;
  // Until everyone has moved, the old relay alone knows who holds the slots, and has all the listeners. Only
  // a talker that it has put on the air speaks to the new one, so that nobody jumps the queue there.
  const RelayConnection& oldest = *connections_.front();
  return &connection != &oldest && floor_ != model::Floor::kGranted && !oldest.overlap().is_done() &&
         now < oldest.doubtful_at();
}

void TalkSender::send_frame(Bytes payload, bool last, Time now) {
  if (!keyed_ || !wire::is_frame_size(payload.size())) return;
  const std::uint16_t sequence = sequence_++;
  for (const auto& connection : connections_) {
    if (must_wait(*connection, now)) continue;
    const wire::Voice voice{talk_for(*connection, sequence), resumes_, {payload}};
    if (last) {
      connection->send(now, voice, wire::Over{talk_for(*connection, sequence_)});
    } else {
      connection->send(now, voice);
    }
  }
  if (!connections_.empty()) ++frames_sent_;
  resumes_ = false;
  silent_ticks_ = 0;
  if (last) schedule_over(now);
}

void TalkSender::send_silence(Time now) {
  if (!keyed_) return;
  const std::uint16_t sequence = sequence_++;
  const std::uint32_t earlier = silent_ticks_++;
  resumes_ = true;
  // The relay tells a talker its standing only in reply, so one who waits for a slot keeps asking.
  const bool waiting =
      floor_ == model::Floor::kUnknown || (floor_ == model::Floor::kBusy && earlier % 2 == 0);
  if (!waiting && earlier >= kLeadingMarks && earlier % kTicksBetweenMarks != 0) return;
  const auto first = static_cast<std::uint16_t>(sequence - std::min(earlier, kLongestMarkedSilence));
  for (const auto& connection : connections_) {
    if (must_wait(*connection, now)) continue;
    connection->send(now, wire::Silence{talk_for(*connection, sequence), first});
  }
}

void TalkSender::end(Time now) {
  if (keyed_) send_over(now);
}

void TalkSender::send_over(Time now) {
  for (const auto& connection : connections_)
    connection->send(now, wire::Over{talk_for(*connection, sequence_)});
  schedule_over(now);
}

void TalkSender::schedule_over(Time now) {
  keyed_ = false;
  repeat_over_at_ = ++overs_sent_ < kOverCopies ? now + model::kTick : kNever;
}

void TalkSender::poll(Time now) {
  if (now >= repeat_over_at_) send_over(now);
}

void TalkSender::on_standing(RelayConnection& connection, const wire::FloorStatus& standing) {
  if (standing.transmission != id_) return;
  connection.on_standing(standing);
  // While the room moves, the newest relay that has spoken is the one to believe.
  const auto newest = std::find_if(connections_.rbegin(), connections_.rend(), [&](const auto& other) {
    return other->floor_of(id_) != model::Floor::kUnknown;
  });
  if (newest == connections_.rend() || newest->get() != &connection || standing.floor == floor_) return;
  floor_ = standing.floor;
  observer_.on_floor(id_, floor_);
}

}  // namespace wilco::link
