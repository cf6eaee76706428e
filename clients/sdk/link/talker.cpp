#include "clients/sdk/link/talker.h"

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
Talker::Talker(const Connections& connections, Observer& observer, crypto::Random& random)
    : connections_(connections), observer_(observer), id_(random.next<model::TransmissionId>()) {}

model::TransmissionId Talker::begin(model::NetKey net, std::string_view text, Time now) {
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

wire::Talk Talker::talk_for(const Connection& connection, std::uint16_t sequence) const {
  const model::Floor seen =
      connection.standing.transmission == id_ ? connection.standing.floor : model::Floor::kUnknown;
  const std::string_view text = seen == model::Floor::kUnknown ? std::string_view(text_) : std::string_view{};
  return {id_, net_, sequence, seen, floor_ == model::Floor::kGranted, text};
}

// Until everyone has moved, the old relay alone knows who holds the slots, and has all the listeners. Only
// a talker that it has put on the air speaks to the new one, so that nobody jumps the queue there.
bool Talker::must_wait(const Connection& connection, Time now) const {
  const Connection& oldest = *connections_.front();
  return &connection != &oldest && floor_ != model::Floor::kGranted && !oldest.move_is_done &&
         now < oldest.doubtful_at();
}

void Talker::send_frame(Bytes payload, bool last, Time now) {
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

void Talker::send_silence(Time now) {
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

void Talker::end(Time now) {
  if (keyed_) send_over(now);
}

void Talker::send_over(Time now) {
  for (const auto& connection : connections_)
    connection->send(now, wire::Over{talk_for(*connection, sequence_)});
  schedule_over(now);
}

void Talker::schedule_over(Time now) {
  keyed_ = false;
  repeat_over_at_ = ++overs_sent_ < kOverCopies ? now + model::kTick : kNever;
}

void Talker::poll(Time now) {
  if (now >= repeat_over_at_) send_over(now);
}

void Talker::on_standing(Connection& connection, const wire::Standing& standing) {
  if (standing.transmission != id_) return;
  connection.standing = standing;
  // While the room moves, the newest relay that has spoken is the one to believe.
  const auto newest = std::find_if(connections_.rbegin(), connections_.rend(),
                                   [&](const auto& other) { return other->standing.transmission == id_; });
  if (newest->get() != &connection || standing.floor == floor_) return;
  floor_ = standing.floor;
  observer_.on_floor(id_, floor_);
}

}  // namespace wilco::link
