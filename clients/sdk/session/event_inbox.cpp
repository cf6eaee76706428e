#include "clients/sdk/session/event_inbox.h"

namespace wilco::sdk {
namespace {

constexpr std::size_t kMostEvents = 4096;

}  // namespace

void EventInbox::receive(const SessionState& state, EventList& events) {
  for (Event& event : events) events_.push_back(std::move(event));
  events.clear();
  while (events_.size() > kMostEvents) drop_one();
  state_ = state;
  state_.stats.events_dropped = dropped_;
}

// Without one of these a game would wait for ever, or show a talker who has long stopped.
bool EventInbox::is_awaited(const Event& event) const {
  const auto* ended = std::get_if<TransmissionEnded>(&event);
  if (ended != nullptr) return shown_on_air_.contains(ended->talker.transmission);
  return std::holds_alternative<SpeechEnded>(event) || std::holds_alternative<Disconnected>(event);
}

// The newer half is left alone, so that a backlog of awaited events cannot keep out the latest news.
void EventInbox::drop_one() {
  const auto middle = events_.begin() + kMostEvents / 2;
  const auto spare =
      std::find_if_not(events_.begin(), middle, std::bind_front(&EventInbox::is_awaited, this));
  events_.erase(spare != middle ? spare : events_.begin());
  ++dropped_;
}

std::optional<Event> EventInbox::take_event() {
  if (events_.empty()) return std::nullopt;
  Event event = std::move(events_.front());
  events_.pop_front();
  if (const auto* started = std::get_if<TransmissionStarted>(&event))
    shown_on_air_.insert(started->talker.transmission);
  if (const auto* ended = std::get_if<TransmissionEnded>(&event))
    shown_on_air_.erase(ended->talker.transmission);
  return event;
}

}  // namespace wilco::sdk
