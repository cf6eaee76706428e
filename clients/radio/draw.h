#pragma once

// All text goes through here, straight to the draw list. ImGui's widgets would take "%" for a format and
// "##" for an id, and much of the text is other players'.

#include <string_view>

#include "clients/radio/box.h"
#include "clients/radio/fonts.h"
#include "clients/radio/theme.h"

namespace wilco::radio {

enum class Align { kLeft, kCentre, kRight };

inline ImDrawList& canvas() { return *ImGui::GetWindowDrawList(); }

void fill(Box box, Colour colour, float rounding = 6);
void outline(Box box, Colour colour, float rounding = 6);
void dot(ImVec2 centre, float radius, Colour colour);
// A dot with waves on both sides.
void draw_emblem(ImVec2 centre, float radius, Colour colour);

float text_width(std::string_view text, Type type);
// One line, in the middle of the box's height, cut short with an ellipsis. Returns its width.
float text(Box box, std::string_view text, Type type, Colour colour, Align align = Align::kLeft);

std::vector<std::string> wrap(std::string_view text, Type type, float width, std::size_t most_lines);
float height_of(const std::vector<std::string>& lines, Type type);
void paragraph(Box box, const std::vector<std::string>& lines, Type type, Colour colour,
               Align align = Align::kLeft);

// Draws a card with a heading, and returns the room inside.
Box card(Box box, std::string_view heading = {});
// Cuts a key cap, and any words after it, off the left of `row`.
void key_hint(Box& row, std::string_view key, std::string_view words = {}, Colour colour = colour::kDim);

}  // namespace wilco::radio
