#include <bitset>

#include "clients/radio/controls.h"
#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

// By kLayerKeys.
constexpr std::array kLayerColours{colour::kGreen, colour::kBlue, colour::kViolet, rgb(0xFF9A76)};

// Metres to points.
struct Projection {
  explicit Projection(Box box)
      : origin(box.centre()),
        scale(static_cast<float>(
            std::min(box.w / 2 / DemoWorld::kCorner.x, box.h / 2 / DemoWorld::kCorner.z))) {}

  ImVec2 point(Spot spot) const {
    return {std::round(origin.x + static_cast<float>(spot.x) * scale),
            std::round(origin.y + static_cast<float>(spot.z) * scale)};
  }
  Spot spot(ImVec2 point) const { return {(point.x - origin.x) / scale, (point.y - origin.y) / scale}; }

  ImVec2 origin;
  float scale;
};

void draw_grid(Box box, const Projection& map) {
  constexpr int kStepMetres = 4;
  const Spot corner = map.spot(box.max());
  const int columns = static_cast<int>(corner.x) / kStepMetres;
  const int rows = static_cast<int>(corner.z) / kStepMetres;
  const Colour line = faded(colour::kLine, 0.35F);
  for (int i = -columns; i <= columns; ++i)
    fill({map.point({1.0 * i * kStepMetres, 0}).x, box.y, 1, box.h}, line, 0);
  for (int i = -rows; i <= rows; ++i)
    fill({box.x, map.point({0, 1.0 * i * kStepMetres}).y, box.w, 1}, line, 0);
}

void draw_clock_face(ImVec2 at, Colour colour) {
  canvas().AddCircle(at, 10, colour, 32, 1.8F);
  const std::array<ImVec2, 3> hands{{{at.x, at.y - 6}, at, {at.x + 4.5F, at.y + 2.5F}}};
  canvas().AddPolyline(hands.data(), hands.size(), colour, 0, 1.8F);
}

void draw_die(ImVec2 at, int face, Colour colour) {
  // Bits of a 3 by 3 grid.
  static constexpr std::array<unsigned, 6> kPips{0020, 0401, 0421, 0505, 0525, 0555};
  fill({at.x - 7, at.y - 7, 14, 14}, colour, 3);
  const std::bitset<9> pips = kPips.at(face - 1);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      if (pips[3 * row + column])
        fill({at.x + 4 * column - 5, at.y + 4 * row - 5, 2, 2}, colour::kBackground, 0);
    }
  }
}

// Draws its reach and its name, and returns the colour for its icon.
Colour draw_thing(const Thing& thing, std::size_t layer, const Projection& map, const DesktopRadio& radio,
                  const DemoWorld& world) {
  const bool on = radio.settings.layers.*kLayerKeys.at(layer).is_on;
  const bool heard = on && world.is_in_earshot(thing);
  const Colour colour = on ? kLayerColours.at(layer) : colour::kFaint;
  const ImVec2 at = map.point(thing.spot);
  const float reach = static_cast<float>(thing.radius_m) * map.scale;
  if (on) {
    for (const float part : {1.0F, 0.68F, 0.38F})
      canvas().AddCircleFilled(at, reach * part, faded(colour, heard ? 0.06F : 0.025F), 72);
  }
  canvas().AddCircle(at, reach, faded(colour, heard ? 0.7F : 0.25F), 72);
  text({at.x - 60, at.y + 16, 120, 18}, thing.name, Type::kSmall, heard ? colour::kText : colour::kDim,
       Align::kCentre);
  return colour;
}

void draw_station_status(Box line, const sdk::StationStatus& status) {
  if (!status.error.empty() && status.state != sdk::StationState::kOff) {
    text(line, "Station: " + status.error, Type::kSmall, colour::kAmber);
  } else if (status.state == sdk::StationState::kConnecting) {
    text(line, "Station: connecting…", Type::kSmall, colour::kDim);
  }
}

void draw_listener(const Projection& map, const DemoWorld& world) {
  const ImVec2 at = map.point(world.listener());
  const auto heading = static_cast<float>(std::atan2(world.facing().z, world.facing().x));
  for (const float reach : {52.0F, 36.0F, 22.0F}) {
    canvas().PathLineTo(at);
    canvas().PathArcTo(at, reach, heading - 0.55F, heading + 0.55F, 12);
    canvas().PathFillConvex(faded(colour::kAmber, 0.12F));
  }
  dot(at, 9, colour::kBackground);
  dot(at, 6.5F, colour::kAmber);
}

void draw_plan(Box box, const DesktopRadio& radio, DemoWorld& world) {
  const Projection map(box.inset(6, 6));
  const Touch state = touch(box, "map");
  if (state.held) world.move_to(map.spot(ImGui::GetMousePos()));
  if (const float wheel = ImGui::GetIO().MouseWheel; state.hovered && wheel != 0) world.turn(-0.26 * wheel);

  fill(box, colour::kBackground, 8);
  canvas().PushClipRect(box.min(), box.max(), true);
  draw_grid(box, map);
  draw_clock_face(map.point(DemoWorld::kClock.spot), draw_thing(DemoWorld::kClock, 1, map, radio, world));
  draw_emblem(map.point(DemoWorld::kStation.spot), 13, draw_thing(DemoWorld::kStation, 2, map, radio, world));
  if (const auto status = world.station_status()) draw_station_status(box.inset(10, 6).cut_top(18), *status);
  const ImVec2 table = map.point(DemoWorld::kDice.spot);
  const Colour dice = draw_thing(DemoWorld::kDice, 3, map, radio, world);
  draw_die({table.x - 8, table.y - 3}, world.dice()[0], dice);
  draw_die({table.x + 8, table.y + 3}, world.dice()[1], dice);
  draw_listener(map, world);
  canvas().PopClipRect();
}

void draw_layer_keys(Box row, DesktopRadio& radio) {
  const float width = std::floor((row.w - 3 * 8) / 4);
  for (std::size_t i = 0; i < kLayerKeys.size(); ++i) {
    const LayerKey& layer = kLayerKeys.at(i);
    const Box chip = row.cut_left(width, 8);
    const Touch state = touch(chip, layer.name);
    if (state.clicked) toggle_layer(radio, layer);
    const bool on = radio.settings.layers.*layer.is_on;
    if (on || state.hovered) fill(chip, state.hovered ? colour::kLine : colour::kRaised);
    if (!on) outline(chip, colour::kLine);
    Box inside = chip.inset(10, 0);
    key_hint(inside, std::to_string(i + 1), {}, on ? kLayerColours.at(i) : colour::kFaint);
    inside.cut_left(2);
    text(inside, layer.name, Type::kBody, on ? colour::kText : colour::kFaint);
    text(inside, on ? "ON" : "OFF", Type::kLabel, on ? kLayerColours.at(i) : colour::kFaint, Align::kRight);
  }
}

}  // namespace

void draw_map(Box box, DesktopRadio& radio, DemoWorld& world) {
  Box inside = card(box, "WALK UP TO A SOUND");
  Box hints{box.max().x - 248, box.y + 12, 248, 20};
  key_hint(hints,
           key_label(SDL_SCANCODE_W) + key_label(SDL_SCANCODE_A) + key_label(SDL_SCANCODE_S) +
               key_label(SDL_SCANCODE_D),
           "or drag to walk");
  key_hint(hints, key_label(SDL_SCANCODE_Q) + " " + key_label(SDL_SCANCODE_E), "to turn");
  inside.cut_top(4);
  draw_layer_keys(inside.cut_bottom(38, 10), radio);
  if (inside.h > 40) draw_plan(inside, radio, world);
}

}  // namespace wilco::radio
