#include <fmt/format.h>

#include "clients/radio/controls.h"
#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

std::string audience_of(const sdk::Net& net) {
  switch (net.kind) {
    case sdk::NetKind::kTeam:
      return "your side";
    case sdk::NetKind::kFlight:
      return "your formation";
    case sdk::NetKind::kProximity:
      return net.range_m < 1000 ? fmt::format("within {:g} m", net.range_m)
                                : fmt::format("within {:g} km", net.range_m / 1000);
    case sdk::NetKind::kPrivate:
      return "its members";
    default:
      return "everyone";
  }
}

void draw_net(Box row, const sdk::Net& net, DesktopRadio& radio) {
  const sdk::Hud& hud = radio.hud;
  const bool selected = net.id == hud.selected_net;
  const Touch state = net.can_transmit ? touch(row, "net") : Touch{};
  if (state.clicked) (void)radio.client->select_net(net.id);
  if (selected || state.hovered) fill(row.inset(0, 1), colour::kRaised);

  Box inside = row.inset(8, 0);
  const bool heard =
      std::ranges::any_of(hud.on_air, [&](const auto& talker) { return talker.net == net.id; });
  const bool sending = hud.transmitting() && hud.transmitting_on == net.id;
  const Colour lamp = heard ? colour::kGreen : colour::kLine;
  dot(inside.cut_left(8, 10).centre(), 4, sending ? colour::kRed : lamp);
  const auto mark = [&](SDL_Scancode key, Colour colour) {
    Box cap = inside.cut_right(20, 6);
    key_hint(cap, key_label(key), {}, colour);
  };
  if (net.id == hud.secondary_net) mark(kSecondaryKey, colour::kBlue);
  if (selected) mark(kPrimaryKey, colour::kAmber);
  const Colour ink = net.can_transmit ? colour::kText : colour::kDim;
  inside.cut_left(text(inside, net.name, selected ? Type::kStrong : Type::kBody, ink), 10);
  if (const std::string note = net.can_transmit ? audience_of(net) : "you cannot send";
      text_width(note, Type::kSmall) <= inside.w)
    text(inside, note, Type::kSmall, colour::kFaint);
}

}  // namespace

void draw_nets(Box box, DesktopRadio& radio) {
  Box inside = card(box, "NETS");
  if (radio.nets.empty()) {
    text(inside.cut_top(24), "The room's nets appear when you join.", Type::kSmall, colour::kFaint);
    return;
  }
  Box hint{box.max().x - 92, box.y + 12, 90, 20};
  key_hint(hint, key_label(kCycleKey), "next net");
  scrolling_list(inside.inset(-8, 0), "nets", radio.nets.size(), 34,
                 [&](Box row, std::size_t i) { draw_net(row, radio.nets[i], radio); });
}

}  // namespace wilco::radio
