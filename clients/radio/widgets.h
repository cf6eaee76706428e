#pragma once

// Controls. An `id` or a `label` is the program's own literal; other people's words go in `string_view`s.

#include <functional>
#include <optional>
#include <span>

#include "clients/radio/draw.h"

namespace wilco::radio {

struct Touch {
  bool clicked = false;
  bool hovered = false;
  bool held = false;
};

struct Choice {
  std::string value;
  std::string name;
};

Touch touch(Box box, const char* id);
// Beside the pointer, for this frame.
void tooltip(std::string_view words);
bool button(Box box, const char* label, bool primary = false);

// Each of these takes a row, with its label on the left, and any result is whether the value changed.
void toggle(Box row, const char* label, bool& value);
// Shows the value as a percentage. A double click puts `usual` back.
bool slider(Box row, const char* id, std::string_view name, float& value, float most, float usual);
bool segments(Box row, std::span<const char* const> labels, int& chosen);
void drop_down(Box row, const char* label, const std::vector<Choice>& choices, std::string& value);

// 0 to 1 for a linear RMS level, as the ear hears it, in few enough steps that a steady sound is still.
float loudness(float rms);
void meter(Box box, float rms, Colour colour, std::optional<float> mark_rms = std::nullopt);

// Rows that scroll if they must. Only those in sight are drawn, each under an id of its own.
void scrolling_list(Box box, const char* id, std::size_t rows, float row_height,
                    const std::function<void(Box, std::size_t)>& draw_row);

}  // namespace wilco::radio
