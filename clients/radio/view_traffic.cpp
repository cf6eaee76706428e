#include <fmt/chrono.h>

#include <ctime>

#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

void draw_call(Box row, const HeardCall& call) {
  const std::time_t began = std::chrono::system_clock::to_time_t(call.began);
  text(row.cut_left(64, 8), fmt::format("{:%H:%M:%S}", *std::localtime(&began)), Type::kSmall,
       colour::kFaint);
  text(row.cut_left(84, 8), call.net_name, Type::kSmall, colour::kDim);
  text(row.cut_left(call.talker.text.empty() ? row.w : 116, 8), name_of(call.talker), Type::kSmall,
       call.ended ? colour::kText : colour::kGreen);
  text(row, call.talker.text, Type::kSmall, colour::kDim);
  if (touch(row, "words").hovered && text_width(call.talker.text, Type::kSmall) > row.w)
    tooltip(call.talker.text);
}

}  // namespace

void draw_traffic(Box box, const DesktopRadio& radio) {
  Box inside = card(box, "RECENT TRAFFIC");
  if (radio.calls.empty()) text(Box(inside).cut_top(22), "Nothing heard yet.", Type::kSmall, colour::kFaint);
  scrolling_list(inside, "calls", radio.calls.size(), 22,
                 [&](Box row, std::size_t i) { draw_call(row, radio.calls[i]); });
}

}  // namespace wilco::radio
