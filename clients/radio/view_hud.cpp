#include <fmt/format.h>

#include "clients/radio/controls.h"
#include "clients/radio/plain_text.h"
#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

constexpr std::size_t kTalkerRows = 3;

bool may_speak_on(const std::string& id, const DesktopRadio& radio) {
  return std::ranges::any_of(radio.nets,
                             [&](const sdk::Net& net) { return net.id == id && net.can_transmit; });
}

std::string why_refused(const sdk::Refused& refused, const DesktopRadio& radio) {
  const std::string net = radio.net_name(refused.net);
  switch (refused.reason) {
    case sdk::Refusal::kBusy:
      return radio.hud.refusal ? "Busy: hold on for a turn on " + net : "Not sent: " + net + " was busy";
    case sdk::Refusal::kMuted:
      return "Refused: the server has muted you";
    case sdk::Refusal::kNotMember:
      return may_speak_on(refused.net, radio) ? "Not sent: " + net + " has changed; press again"
                                              : "Refused: you are not on " + net;
    case sdk::Refusal::kVoiceOff:
      return "Refused: voice is off on the server";
    default:
      return "Refused: you may not speak on " + net;
  }
}

// What the player most needs to know. Empty if all is ready.
std::pair<std::string, Colour> hud_status(const DesktopRadio& radio) {
  const sdk::Hud& hud = radio.hud;
  if (radio.mic_test()) return {"Microphone test: only you hear it", colour::kAmber};
  if (hud.state == sdk::VoiceState::kNotJoined || hud.state == sdk::VoiceState::kDisconnected)
    return {"Not in a room", colour::kDim};
  if (!hud.message.empty()) return {capitalised(hud.message), colour::kAmber};
  if (radio.refused) return {why_refused(*radio.refused, radio), colour::kAmber};
  if (hud.transmitting()) return {"Transmitting on " + radio.net_name(hud.transmitting_on), colour::kRed};
  if (hud.muted) return {"The server has muted you; you still hear", colour::kAmber};
  if (!radio.settings.transmit) return {"Listening only: the microphone is off", colour::kDim};
  if (radio.input.state == sdk::DeviceState::kUnavailable)
    return {"Listening only: no microphone", colour::kAmber};
  if (radio.settings.key_mode != sdk::KeyMode::kPtt) return {"Speak to transmit", colour::kDim};
  return {};
}

void draw_status(Box row, const DesktopRadio& radio) {
  if (const auto [status, colour] = hud_status(radio); !status.empty()) {
    text(row, status, Type::kSmall, colour);
    return;
  }
  key_hint(row, key_label(kPrimaryKey), "hold to talk", colour::kAmber);
  if (!radio.hud.secondary_net.empty())
    key_hint(row, key_label(kSecondaryKey), radio.net_name(radio.hud.secondary_net), colour::kBlue);
}

// Beside a lit TX light stands the net that is really keyed.
void draw_net_name(Box box, const DesktopRadio& radio) {
  const sdk::Hud& hud = radio.hud;
  const bool elsewhere = !hud.transmitting_on.empty() && hud.transmitting_on != hud.selected_net;
  text(box.cut_top(16, 2), elsewhere ? "KEYED NET" : "SELECTED NET", Type::kLabel, colour::kDim);
  if (elsewhere) {
    text(box, radio.net_name(hud.transmitting_on), Type::kHuge, colour::kBlue);
  } else if (radio.in_room() && !hud.selected_net_name.empty()) {
    text(box, hud.selected_net_name, Type::kHuge, colour::kAmber);
  } else {
    text(box, "None", Type::kHuge, colour::kFaint);
  }
}

void draw_tx_light(ImVec2 centre, const sdk::Hud& hud) {
  constexpr float kRadius = 21;
  Colour letters = colour::kFaint;
  dot(centre, kRadius, colour::kBackground);
  if (hud.transmitting()) {
    const float level = loudness(hud.mic_level);
    for (const float halo : {3.0F, 6.0F, 9.0F})
      dot(centre, kRadius + halo, faded(colour::kRed, 0.12F * level));
    dot(centre, kRadius, faded(colour::kRed, 0.3F + 0.7F * level));
    letters = colour::kText;
  } else if (hud.refusal) {
    letters = colour::kAmber;
  }
  canvas().AddCircle(centre, kRadius, hud.transmitting() ? colour::kRed : faded(letters, 0.6F), 48, 1.5F);
  text({centre.x - 20, centre.y - 20, 40, 40}, "TX", Type::kStrong, letters, Align::kCentre);
}

void draw_on_air(Box box, const DesktopRadio& radio) {
  const auto& talkers = radio.hud.on_air;
  Box heading = box.cut_top(16, 4);
  text(heading, "ON THE AIR", Type::kLabel, colour::kDim);
  if (talkers.size() > kTalkerRows) {
    text(heading, fmt::format("and {} more", talkers.size() - kTalkerRows), Type::kSmall, colour::kGreen,
         Align::kRight);
  }
  if (talkers.empty()) {
    text(box.cut_top(23),
         radio.settings.layers.voice ? (radio.hud.transmitting() ? "Nobody else" : "Nobody")
                                     : "The voice layer is off",
         Type::kSmall, radio.settings.layers.voice ? colour::kFaint : colour::kAmber);
  }
  for (const sdk::Talker& talker : std::span(talkers).first(std::min(talkers.size(), kTalkerRows))) {
    Box row = box.cut_top(23);
    draw_emblem(row.cut_left(16, 8).centre(), 8, colour::kGreen);
    const Box net = Box(row).cut_right(110);
    row.cut_right(text(net, radio.net_name(talker.net), Type::kSmall, colour::kDim, Align::kRight), 8);
    text(row, name_of(talker), Type::kStrong, colour::kGreen);
  }
}

// Words stay after the speech, for as long as they take to read.
bool is_subtitled(const HeardCall& call, Clock::time_point now) {
  const auto linger =
      std::chrono::milliseconds(1500 + 30 * std::min<std::size_t>(call.talker.text.size(), 200));
  return !call.talker.subtitle.empty() && (!call.ended || now < *call.ended + linger);
}

// The newest come first, and share the lines.
void draw_subtitles(Box box, const DesktopRadio& radio, Clock::time_point now) {
  fill(box, colour::kCard, 10);
  Box rest = box.inset(kPadding, 8);
  const float line = height_of({""}, Type::kSmall);
  auto waiting =
      std::ranges::count_if(radio.calls, [&](const HeardCall& call) { return is_subtitled(call, now); });
  if (waiting == 0) text(rest.cut_top(line), "Subtitles appear here.", Type::kSmall, colour::kFaint);
  for (const HeardCall& call : radio.calls) {
    if (rest.h < line) break;
    if (!is_subtitled(call, now)) continue;
    const auto share = static_cast<std::size_t>(std::floor(rest.h / line) / static_cast<float>(waiting--));
    const auto lines = wrap(call.talker.subtitle, Type::kSmall, rest.w, share);
    paragraph(rest.cut_top(height_of(lines, Type::kSmall)), lines, Type::kSmall,
              call.ended ? colour::kDim : colour::kText);
  }
}

}  // namespace

void draw_hud(Box& column, const DesktopRadio& radio, Clock::time_point now) {
  if (radio.settings.subtitles) draw_subtitles(column.cut_bottom(106, kGap), radio, now);
  Box inside = card(column.cut_bottom(232, kGap));
  const sdk::Hud& hud = radio.hud;

  Box top = inside.cut_top(54, 8);
  draw_tx_light(top.cut_right(48, 12).centre(), hud);
  draw_net_name(top, radio);

  // It rests while nothing is keyed, or the room's noise would keep the window repainting.
  meter(inside.cut_top(5, 10), hud.transmitting_on.empty() ? 0 : hud.mic_level,
        hud.transmitting() ? colour::kRed : colour::kFaint);
  draw_status(inside.cut_top(22, 9), radio);
  fill(inside.cut_top(1, 10), colour::kLine, 0);
  draw_on_air(inside, radio);
}

}  // namespace wilco::radio
