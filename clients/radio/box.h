#pragma once

#include <imgui.h>

#include <algorithm>
#include <cmath>

namespace wilco::radio {

// A rectangle, in points. Views lay themselves out by cutting pieces off one.
struct Box {
  float x = 0;
  float y = 0;
  float w = 0;
  float h = 0;

  ImVec2 min() const { return {x, y}; }
  ImVec2 max() const { return {x + w, y + h}; }
  ImVec2 centre() const { return {x + w / 2, y + h / 2}; }
  Box inset(float dx, float dy) const { return {x + dx, y + dy, w - 2 * dx, h - 2 * dy}; }
  Box middle(float width, float height) const {
    return {std::floor(x + (w - width) / 2), std::floor(y + (h - height) / 2), width, height};
  }

  // Each returns the piece, and leaves the rest less a gap.
  Box cut_top(float height, float gap = 0) {
    const Box piece{x, y, w, height};
    y += height + gap;
    h -= height + gap;
    return piece;
  }
  Box cut_bottom(float height, float gap = 0) {
    const Box piece{x, y + h - height, w, height};
    h -= height + gap;
    return piece;
  }
  Box cut_left(float width, float gap = 0) {
    const Box piece{x, y, width, h};
    x += width + gap;
    w -= width + gap;
    return piece;
  }
  Box cut_right(float width, float gap = 0) {
    const Box piece{x + w - width, y, width, h};
    w -= width + gap;
    return piece;
  }
};

}  // namespace wilco::radio
