#pragma once

#include <imgui.h>

namespace wilco::radio {

using Colour = ImU32;

constexpr Colour rgb(unsigned hex) { return IM_COL32(hex >> 16, (hex >> 8) & 0xFF, hex & 0xFF, 0xFF); }

constexpr Colour faded(Colour colour, float opacity) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<Colour>(opacity * 255) << IM_COL32_A_SHIFT;
}

namespace colour {

inline constexpr Colour kBackground = rgb(0x0C1016);
inline constexpr Colour kCard = rgb(0x151B24);
inline constexpr Colour kRaised = rgb(0x1F2733);
inline constexpr Colour kLine = rgb(0x2C3644);
inline constexpr Colour kFaint = rgb(0x6F7D90);
inline constexpr Colour kDim = rgb(0x93A0B2);
inline constexpr Colour kText = rgb(0xE9EEF5);
inline constexpr Colour kAmber = rgb(0xFFB648);  // Chosen, or worth a look.
inline constexpr Colour kGreen = rgb(0x4ADE9B);  // Receiving.
inline constexpr Colour kRed = rgb(0xFF5C57);    // Transmitting, or wrong.
inline constexpr Colour kBlue = rgb(0x62B6FF);
inline constexpr Colour kViolet = rgb(0xB99BFF);

}  // namespace colour

inline constexpr float kColumnWidth = 336;
inline constexpr float kGap = 12;
inline constexpr float kPadding = 16;

}  // namespace wilco::radio
