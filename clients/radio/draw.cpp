#include "clients/radio/draw.h"

#include <cfloat>
#include <numbers>

#include "clients/radio/plain_text.h"

namespace wilco::radio {
namespace {

constexpr float kLeading = 3;

// The width of as much of `line` as fits, and where that ends.
std::pair<float, std::size_t> measure(std::string_view line, Type type, float most = FLT_MAX) {
  if (line.empty()) return {0, 0};
  const char* rest = nullptr;
  const ImVec2 size = Fonts::current().font(type)->CalcTextSizeA(
      Fonts::line_height(type), most, 0, line.data(), line.data() + line.size(), &rest);
  return {std::ceil(size.x), rest - line.data()};
}

}  // namespace

void fill(Box box, Colour colour, float rounding) {
  canvas().AddRectFilled(box.min(), box.max(), colour, rounding);
}

void outline(Box box, Colour colour, float rounding) {
  canvas().AddRect(box.min(), box.max(), colour, rounding);
}

void dot(ImVec2 centre, float radius, Colour colour) { canvas().AddCircleFilled(centre, radius, colour); }

void draw_emblem(ImVec2 centre, float radius, Colour colour) {
  constexpr float kHalfTurn = std::numbers::pi_v<float>;
  dot(centre, radius * 0.23F, colour);
  for (const float wave : {0.58F, 1.0F}) {
    for (const float side : {0.0F, kHalfTurn}) {
      canvas().PathArcTo(centre, radius * wave, side - kHalfTurn / 4, side + kHalfTurn / 4, 12);
      canvas().PathStroke(colour, 0, radius / 6);
    }
  }
}

float text_width(std::string_view text, Type type) { return measure(plain_text(text), type).first; }

float text(Box box, std::string_view text, Type type, Colour colour, Align align) {
  if (text.empty() || box.w <= 0 || !ImGui::IsRectVisible(box.min(), box.max())) return 0;
  std::string line = plain_text(text);
  if (measure(line, type).first > box.w)
    line = line.substr(0, measure(line, type, box.w - measure("…", type).first).second) + "…";
  Fonts::current().need(line);
  const float width = measure(line, type).first;
  const float height = Fonts::line_height(type);
  const float x = box.x + (box.w - width) * static_cast<float>(align) / 2;
  canvas().AddText(Fonts::current().font(type), height,
                   {std::round(x), std::floor(box.y + (box.h - height) / 2)}, colour, line.data(),
                   line.data() + line.size());
  return width;
}

std::vector<std::string> wrap(std::string_view text, Type type, float width, std::size_t most_lines) {
  const std::string whole = plain_text(text);
  std::vector<std::string> lines;
  for (std::string_view rest = whole; !rest.empty();) {
    std::size_t end = measure(rest, type, width - 1).second;
    if (lines.size() + 1 >= most_lines || end == 0) end = rest.size();
    const std::size_t space = rest.rfind(' ', end);
    if (end < rest.size() && space != std::string_view::npos && space > 0) end = space;
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', end)));
  }
  return lines;
}

float height_of(const std::vector<std::string>& lines, Type type) {
  return static_cast<float>(lines.size()) * (Fonts::line_height(type) + kLeading);
}

void paragraph(Box box, const std::vector<std::string>& lines, Type type, Colour colour, Align align) {
  for (const std::string& line : lines)
    text(box.cut_top(Fonts::line_height(type) + kLeading), line, type, colour, align);
}

Box card(Box box, std::string_view heading) {
  fill(box, colour::kCard, 10);
  Box inside = box.inset(kPadding, kPadding - 2);
  if (!heading.empty()) text(inside.cut_top(16, 8), heading, Type::kLabel, colour::kDim);
  return inside;
}

void key_hint(Box& row, std::string_view key, std::string_view words, Colour colour) {
  const float width = std::max(20.0F, text_width(key, Type::kLabel) + 12);
  const Box cap = row.cut_left(width, 6).middle(width, 20);
  fill(cap, faded(colour, 0.12F), 4);
  outline(cap, faded(colour, 0.45F), 4);
  text(cap, key, Type::kLabel, colour, Align::kCentre);
  if (!words.empty()) row.cut_left(text(row, words, Type::kSmall, colour::kDim), 14);
}

}  // namespace wilco::radio
