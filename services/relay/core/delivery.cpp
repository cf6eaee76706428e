#include "services/relay/core/delivery.h"

#include "libs/model/check.h"
#include "services/relay/core/work_budget.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// A silent talker sends a mark every 200 ms, so this is three of them lost.
constexpr Duration kTalkerTimeout = 750ms;
constexpr Duration kWaitForOvertakenFrames = 200ms;
// Streams that time out after this much work wait for the next poll.
constexpr std::uint64_t kStepsInAPoll = 4 * WorkBudget::kStepsInARound;

Drop drop_reason(model::Floor floor) {
  switch (floor) {
    case model::Floor::kMuted:
      return Drop::kMuted;
    case model::Floor::kNotMember:
      return Drop::kNotMember;
    case model::Floor::kNotAllowed:
      return Drop::kNotAllowed;
    case model::Floor::kVoiceOff:
      return Drop::kVoiceOff;
    default:
      return Drop::kBusy;
  }
}

}  // namespace

Delivery::Press* Delivery::Participant::find(model::TransmissionId id) const {
  for (Press* press : {latest.get(), previous.get()}) {
    if (press != nullptr && press->stream.id() == id) return press;
  }
  return nullptr;
}

void Delivery::add(Seat& seat) {
  members_.resize(std::max<std::size_t>(members_.size(), seat.member.index + 1));
  members_[seat.member.index].seat = &seat;
}

void Delivery::forget(const Seat& seat, Time now) {
  cut(seat, now);
  members_[seat.member.index] = {};
}

void Delivery::cut(const Seat& seat, Time now) {
  Participant& member = members_[seat.member.index];
  if (!member.is_talking()) return;
  router_.abandon_floor(seat.member.index, now);
  member.latest.reset();
}

void Delivery::restart_numbering(const Seat& seat) { members_[seat.member.index].newest.reset(); }

std::uint8_t Delivery::teammate_loss_percent(const Seat& seat) const {
  return members_[seat.member.index].teammate_loss_percent;
}

bool Delivery::admit(const Seat& seat, const wire::Voice& voice, Time now) {
  if (!wire::is_frame_size(voice.payload.bytes.size())) {
    context_.counters.drop(Drop::kMalformed);
    return false;
  }
  context_.counters.frames_in.add();
  return is_within_rate(seat, voice.talk, now);
}

bool Delivery::admit(const Seat& seat, const wire::Silence& silence, Time now) {
  return is_within_rate(seat, silence.talk, now);
}

bool Delivery::is_within_rate(const Seat& seat, const wire::Talk& talk, Time now) {
  if (members_[seat.member.index].limiter.admit(talk, context_.settings.frame_rate_limit, now)) return true;
  context_.counters.drop(Drop::kRateLimited);
  return false;
}

// Returns whether it went to the stream's recipients.
bool Delivery::fan_out(Participant& member, Press& press, const auto& record, Time now) {
  if (!update_recipients(press, now)) return false;
  press.stream.forward(record, now);
  member.teammate_loss_percent = press.stream.teammate_loss_percent();
  steps_ += press.stream.recipient_count();
  return true;
}

void Delivery::forward(const Seat& seat, const wire::Voice& voice, const Arrival& arrival, Time now) {
  Participant& member = members_[seat.member.index];
  Press* press = press_for(member, voice.talk, arrival, now);
  if (press == nullptr) return;
  if (floor_of(*press) != model::Floor::kGranted)
    return context_.counters.drop(drop_reason(floor_of(*press)));
  const std::size_t listeners = fan_out(member, *press, voice, now) ? press->stream.recipient_count() : 0;
  context_.counters.fan_out.observe(static_cast<std::int64_t>(listeners));
}

void Delivery::forward(const Seat& seat, const wire::Silence& silence, const Arrival& arrival, Time now) {
  Participant& member = members_[seat.member.index];
  Press* press = press_for(member, silence.talk, arrival, now);
  if (press != nullptr && floor_of(*press) == model::Floor::kGranted) fan_out(member, *press, silence, now);
}

void Delivery::forward(const Seat& seat, const wire::Over& over, const Arrival& /*arrival*/, Time now) {
  Participant& member = members_[seat.member.index];
  // One that overtook all its frames is left to its repeats.
  const Press* press = member.find(over.talk.transmission);
  if (press == nullptr) return;
  tell_floor_status(seat, *press, over.talk, now);
  if (press->stream.is_over()) return;
  member.newest_is_over = true;
  finish(member, over.talk.sequence, now);
}

// The press that a frame or a mark belongs to. Null, and counted, if it comes after that press's end.
Delivery::Press* Delivery::press_for(Participant& member, const wire::Talk& talk, const Arrival& arrival,
                                     Time now) {
  Press* press = member.find(talk.transmission);
  if (press == nullptr) press = start(member, talk, arrival, now);
  if (press == nullptr || (press->stream.is_over() && !press->stream.includes(talk.sequence))) {
    context_.counters.drop(Drop::kLate);
    return nullptr;
  }
  if (!press->stream.is_over()) {
    press->stream.advance(talk.sequence, now);
    tell_floor_status(*member.seat, *press, talk, now);
  }
  return press;
}

Delivery::Press* Delivery::start(Participant& member, const wire::Talk& talk, const Arrival& arrival,
                                 Time now) {
  const bool resumes = member.newest == talk.transmission;
  if (member.newest) {
    const auto ahead =
        static_cast<std::int32_t>(std::to_underlying(talk.transmission) - std::to_underlying(*member.newest));
    if (ahead < 0 || (resumes && member.newest_is_over)) return nullptr;
  }
  member.newest = talk.transmission;
  member.newest_is_over = false;
  if (member.is_talking()) finish(member, member.latest->stream.next_sequence(), now);

  const Seat& seat = *member.seat;
  member.previous = std::move(member.latest);
  member.latest.reset(std::pmr::polymorphic_allocator<>(&context_.memory)
                          .new_object<Press>(context_.bundler, seat.member, talk, &context_.memory));
  streams_.push_back(member.latest->stream);
  const Time key_down_at = arrival.at - talk.sequence * model::kTick;
  router_.request_floor(seat.member.index,
                        {.intent = seat.briefer->intent_of(seat.member, talk.net, key_down_at),
                         .incumbent = talk.had_floor && arrival.honours_old_floor,
                         .resumes = resumes},
                        now);
  return member.latest.get();
}

void Delivery::finish(Participant& member, std::uint16_t end, Time now) {
  Press& press = *member.latest;
  press.last_floor = floor_of(press);
  press.stream.finish(end, now);
  steps_ += press.stream.recipient_count();
  router_.release_floor(member.seat->member.index, now);
}

// False if they cannot be known. A late frame is not worth the question of who may still hear it.
bool Delivery::update_recipients(Press& press, Time now) {
  OutgoingStream& stream = press.stream;
  if (stream.is_over()) {
    return press.rule_changes == router_.rule_changes() &&
           (press.moves == router_.moves() || !stream.depends_on_positions());
  }
  if (std::exchange(press.rule_changes, router_.rule_changes()) != router_.rule_changes())
    stream.follow_rules(*stream.talker().transmission->net);
  press.moves = router_.moves();
  router_.update_audience(stream.talker().index, now);
  return true;
}

model::Floor Delivery::floor_of(const Press& press) {
  return press.stream.is_over() ? press.last_floor : press.stream.talker().transmission->floor;
}

void Delivery::tell_floor_status(const Seat& seat, const Press& press, const wire::Talk& talk, Time now) {
  if (talk.floor_seen == floor_of(press)) return;
  Subscriber& talker = subscriber_at(seat.member.index);
  context_.bundler.add(talker.downlink(), wire::FloorStatus{press.stream.id(), floor_of(press)}, now);
  talker.queue_reply(context_.bundler, now);
}

void Delivery::poll(Time now) {
  const std::uint64_t step_limit = steps_ + kStepsInAPoll;
  for (auto item = streams_.begin(); item != streams_.end() && steps_ < step_limit;) {
    const OutgoingStream& stream = *item++;
    if (now - stream.heard_at() < (stream.is_over() ? kWaitForOvertakenFrames : kTalkerTimeout)) continue;
    Participant& member = members_[stream.talker().index];
    if (!stream.is_over()) {
      cut(*member.seat, now);
    } else {
      steps_ += stream.recipient_count();
      (member.latest && &member.latest->stream == &stream ? member.latest : member.previous).reset();
    }
  }
  router_.poll(now);
}

Subscriber& Delivery::subscriber_at(routing::MemberIndex index) {
  const Seat& seat = *members_[index].seat;
  WILCO_CHECK(seat.connection != nullptr, "only a connected member talks or listens");
  return seat.connection->subscriber();
}

void Delivery::on_hearing_started(routing::MemberIndex talker, routing::MemberIndex listener) {
  members_[talker].latest->stream.add(subscriber_at(listener));
}

void Delivery::on_hearing_ended(routing::MemberIndex talker, routing::MemberIndex listener, Time now) {
  members_[talker].latest->stream.cut_off(subscriber_at(listener), now);
}

void Delivery::on_air_changed(routing::MemberIndex talker, bool on_air, Time now) {
  Participant& member = members_[talker];
  if (!on_air && member.is_talking()) {
    steps_ += member.latest->stream.recipient_count();
    member.latest->stream.cut_off_all(now);
  }
  on_air_(member.seat->member, on_air);
}

}  // namespace wilco::relay
