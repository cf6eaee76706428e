#include "clients/radio/widgets.h"

#include <fmt/format.h>

namespace wilco::radio {
namespace {

constexpr float kLabelWidth = 112;
constexpr float kChoiceHeight = 30;
constexpr int kMeterSteps = 24;

void draw_chevron(ImVec2 at, Colour colour) {
  const std::array<ImVec2, 3> points{{{at.x - 4, at.y - 2}, {at.x, at.y + 2}, {at.x + 4, at.y - 2}}};
  canvas().AddPolyline(points.data(), points.size(), colour, 0, 1.5F);
}

bool choose_from(Box box, const std::vector<Choice>& choices, std::string& value) {
  bool changed = false;
  scrolling_list(box, "choices", choices.size(), kChoiceHeight, [&](Box row, std::size_t i) {
    const Touch state = touch(row, "choice");
    if (state.hovered) fill(row, colour::kLine, 4);
    text(row.inset(8, 0), choices[i].name, Type::kBody,
         choices[i].value == value ? colour::kAmber : colour::kText);
    if (!state.clicked) return;
    value = choices[i].value;
    changed = true;
  });
  return changed;
}

}  // namespace

Touch touch(Box box, const char* id) {
  if (box.w < 1 || box.h < 1) return {};
  ImGui::SetCursorScreenPos(box.min());
  const bool clicked = ImGui::InvisibleButton(id, {box.w, box.h});
  return {clicked, ImGui::IsItemHovered(), ImGui::IsItemActive()};
}

void tooltip(std::string_view words) {
  constexpr float kWidth = 420;
  const auto lines = wrap(words, Type::kSmall, kWidth, 20);
  const ImVec2 size{kWidth + 2 * kGap, height_of(lines, Type::kSmall) + 2 * kGap};
  ImGui::SetNextWindowSize(size);
  ImGui::BeginTooltip();
  const ImVec2 corner = ImGui::GetWindowPos();
  paragraph(Box{corner.x, corner.y, size.x, size.y}.inset(kGap, kGap), lines, Type::kSmall, colour::kText);
  ImGui::EndTooltip();
}

bool button(Box box, const char* label, bool primary) {
  const Touch state = touch(box, label);
  fill(box, primary ? colour::kAmber : colour::kLine);
  if (state.hovered) fill(box, faded(colour::kText, state.held ? 0.25F : 0.12F));
  text(box, label, Type::kStrong, primary ? colour::kBackground : colour::kText, Align::kCentre);
  return state.clicked;
}

void toggle(Box row, const char* label, bool& value) {
  const Touch state = touch(row, label);
  if (state.clicked) value = !value;
  const Box track = row.cut_right(34, 8).middle(34, 18);
  text(row, label, Type::kBody, colour::kText);
  fill(track, value ? colour::kAmber : colour::kLine, 9);
  if (state.hovered) fill(track, faded(colour::kText, 0.15F), 9);
  dot({track.x + (value ? 25 : 9), track.centre().y}, 6, value ? colour::kBackground : colour::kDim);
}

bool slider(Box row, const char* id, std::string_view name, float& value, float most, float usual) {
  const float before = value;
  text(row.cut_left(kLabelWidth - 6, 6), name, Type::kBody, colour::kText);
  const Box number = row.cut_right(42, 2);
  const Box track = row.middle(row.w - 14, 4);
  const Touch state = touch(row, id);
  if (state.held) {
    const float part = std::clamp((ImGui::GetMousePos().x - track.x) / track.w, 0.0F, 1.0F);
    const float step = most > 1 ? 5 : 1;  // Per cent.
    const bool double_click = ImGui::GetIO().MouseClickedLastCount[0] == 2;
    value = double_click ? usual : std::round(part * most * 100 / step) * step / 100;
  }
  const float filled = track.w * std::min(value / most, 1.0F);
  fill(track, colour::kLine, 2);
  fill({track.x, track.y, filled, track.h}, colour::kAmber, 2);
  dot({track.x + filled, track.centre().y}, state.hovered || state.held ? 7.5F : 6.5F, colour::kText);
  text(number, fmt::format("{:.0f}%", value * 100), Type::kSmall, colour::kDim, Align::kRight);
  return value != before;
}

bool segments(Box row, std::span<const char* const> labels, int& chosen) {
  const int before = chosen;
  fill(row, colour::kBackground);
  Box rest = row.inset(3, 3);
  const float width = rest.w / static_cast<float>(labels.size());
  for (int i = 0; i < std::ssize(labels); ++i) {
    const Box segment = rest.cut_left(width);
    const Touch state = touch(segment, labels[i]);
    if (state.clicked) chosen = i;
    if (i == before) fill(segment, colour::kLine, 4);
    const Colour idle = state.hovered ? colour::kText : colour::kDim;
    text(segment, labels[i], Type::kSmall, i == before ? colour::kAmber : idle, Align::kCentre);
  }
  return chosen != before;
}

void drop_down(Box row, const char* label, const std::vector<Choice>& choices, std::string& value) {
  text(row.cut_left(kLabelWidth), label, Type::kBody, colour::kText);
  const Box field = row.middle(row.w, 28);
  const Touch state = touch(field, label);
  fill(field, state.hovered ? colour::kLine : colour::kRaised);
  Box inside = field.inset(10, 0);
  draw_chevron(inside.cut_right(10, 6).centre(), colour::kDim);
  const auto chosen = std::ranges::find(choices, value, &Choice::value);
  text(inside, chosen != choices.end() ? chosen->name : value, Type::kSmall, colour::kText);
  if (state.clicked) ImGui::OpenPopup(label);
  if (!ImGui::IsPopupOpen(label)) return;

  // Devices' names are long, and differ at their ends.
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  Box list{0, 0, field.w, std::min<float>(choices.size(), 8) * kChoiceHeight + 8};
  for (const Choice& choice : choices) list.w = std::max(list.w, text_width(choice.name, Type::kBody) + 40);
  list.w = std::min(list.w, 640.0F);
  list.x = std::min(field.x, screen.x - list.w - kGap);
  list.y = std::min(field.max().y + 4, screen.y - list.h - kGap);
  ImGui::SetNextWindowPos(list.min());
  ImGui::SetNextWindowSize({list.w, list.h});
  if (!ImGui::BeginPopup(label, ImGuiWindowFlags_NoMove)) return;
  if (choose_from(list.inset(4, 4), choices, value)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

float loudness(float rms) {
  constexpr float kQuietestDb = -54;
  constexpr float kLoudestDb = -6;
  const float db = 20 * std::log10(std::max(rms, 1e-6F));
  return std::round(std::clamp((db - kQuietestDb) / (kLoudestDb - kQuietestDb), 0.0F, 1.0F) * kMeterSteps) /
         kMeterSteps;
}

void meter(Box box, float rms, Colour colour, std::optional<float> mark_rms) {
  const float step = (box.w + 2) / kMeterSteps;
  const long lit = std::lround(loudness(rms) * kMeterSteps);
  for (int i = 0; i < kMeterSteps; ++i) {
    const float left = std::round(box.x + step * i);
    fill({left, box.y, std::round(box.x + step * (i + 1)) - left - 2, box.h},
         i < lit ? colour : colour::kLine, 0);
  }
  if (mark_rms)
    fill({std::round(box.x + loudness(*mark_rms) * (box.w + 2)) - 2, box.y - 4, 2, box.h + 8}, colour::kText,
         0);
}

void scrolling_list(Box box, const char* id, std::size_t rows, float row_height,
                    const std::function<void(Box, std::size_t)>& draw_row) {
  if (box.w < 1 || box.h < 1) return;
  ImGui::SetCursorScreenPos(box.min());
  if (ImGui::BeginChild(id, {box.w, box.h})) {
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const float height = static_cast<float>(rows) * row_height;
    const float width = box.w - (height > box.h ? ImGui::GetStyle().ScrollbarSize + 4 : 0);
    for (auto i = static_cast<std::size_t>(ImGui::GetScrollY() / row_height); i < rows; ++i) {
      const Box row{origin.x, origin.y + static_cast<float>(i) * row_height, width, row_height};
      if (row.y >= box.max().y) break;
      ImGui::PushID(static_cast<int>(i));
      draw_row(row, i);
      ImGui::PopID();
    }
    ImGui::SetCursorScreenPos(origin);
    ImGui::Dummy({1, height});
  }
  ImGui::EndChild();
}

}  // namespace wilco::radio
