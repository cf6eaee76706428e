#include <fmt/format.h>

#include "clients/radio/plain_text.h"
#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

void draw_tab(Box& row, const char* label, Screen target, Screen& screen) {
  Box tab = row.cut_left(text_width(label, Type::kStrong) + 28);
  const Touch state = touch(tab, label);
  if (state.clicked) screen = target;
  const bool open = screen == target;
  text(tab, label, Type::kStrong, open || state.hovered ? colour::kText : colour::kDim, Align::kCentre);
  if (open) fill(tab.cut_bottom(2).inset(14, 0), colour::kAmber, 0);
}

std::pair<std::string, Colour> connection_summary(const DesktopRadio& radio) {
  switch (radio.hud.state) {
    case sdk::VoiceState::kOn:
      if (radio.round_trip.count() == 0) return {radio.relay, colour::kGreen};
      return {fmt::format("{}  ·  {} ms", radio.relay, radio.round_trip.count()), colour::kGreen};
    case sdk::VoiceState::kConnecting:
      return {"Connecting…", colour::kAmber};
    case sdk::VoiceState::kReconnecting:
      return {"Reconnecting…", colour::kAmber};
    case sdk::VoiceState::kDisabled:
      return {"Voice is off", colour::kFaint};
    case sdk::VoiceState::kOffOnServer:
      return {"Voice is off on the server", colour::kAmber};
    default:
      return {"Not in a room", colour::kFaint};
  }
}

void draw_notice(Box& page, Colour colour, std::string_view headline, std::string_view detail = {}) {
  const auto top = wrap(headline, Type::kStrong, page.w - 44, 2);
  const auto rest = wrap(detail, Type::kSmall, page.w - 44, 5);
  const float top_height = height_of(top, Type::kStrong);
  const Box box = page.cut_top(top_height + height_of(rest, Type::kSmall) + 18, kGap);
  fill(box, faded(colour, 0.13F), 8);
  Box inside = box.inset(14, 9);
  fill(inside.cut_left(3, 12), colour, 0);
  paragraph(inside.cut_top(top_height), top, Type::kStrong, colour::kText);
  paragraph(inside, rest, Type::kSmall, faded(colour::kText, 0.85F));
}

}  // namespace

void draw_header(Box box, DesktopRadio& radio, Screen& screen) {
  Box brand = box.cut_left(kColumnWidth, kGap - 14 + kPadding);
  draw_emblem(brand.cut_left(44, 2).centre(), 13, colour::kAmber);
  brand.cut_left(text(brand, "Wilco", Type::kTitle, colour::kText), 7);
  text(brand, "Radio", Type::kTitle, colour::kFaint);

  if (!radio.in_room()) draw_tab(box, "Join", Screen::kJoin, screen);
  draw_tab(box, "Map", Screen::kMap, screen);
  draw_tab(box, "Settings", Screen::kSettings, screen);

  if (radio.in_room() && button(box.cut_right(76, 16).middle(76, 30), "Leave")) radio.client->leave();
  const auto [summary, lamp] = connection_summary(radio);
  box.cut_left(24);
  box.cut_right(text(box, summary, Type::kSmall, colour::kDim, Align::kRight));
  dot({box.max().x - 11, box.centre().y}, 4, lamp);
  box.cut_right(32);
  if (radio.in_room()) text(box, radio.hud.callsign, Type::kStrong, colour::kText, Align::kRight);
}

void draw_notices(Box& page, const DesktopRadio& radio, const SettingsStore& store) {
  if (!store.problem().empty()) {
    draw_notice(page, colour::kRed,
                store.never_loaded()
                    ? "Running on the default settings, and saving none, until their file is mended"
                    : "Settings are not being saved",
                store.problem());
  }
  constexpr auto kNone = sdk::DeviceState::kUnavailable;
  if (radio.input.state == kNone && radio.output.state == kNone) {
    const auto cause = [](const std::string& message) { return message.substr(0, message.rfind(';')); };
    draw_notice(page, colour::kAmber, "You can neither talk nor hear",
                capitalised(cause(radio.input.message)) + ", and " + cause(radio.output.message) + ".");
    return;
  }
  for (const sdk::DeviceStatus* device : {&radio.input, &radio.output}) {
    if (!device->message.empty()) draw_notice(page, colour::kAmber, capitalised(device->message));
  }
}

}  // namespace wilco::radio
