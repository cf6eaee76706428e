#include "clients/radio/plain_text.h"
#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

void draw_token_field(Box field, std::size_t size, bool wrong) {
  fill(field, colour::kBackground);
  outline(field, wrong ? colour::kRed : colour::kLine);
  Box inside = field.inset(14, 0);
  if (size == 0) {
    key_hint(inside, "Ctrl+V", "or drop a token file here");
    return;
  }

  for (std::size_t i = 0; i < size && inside.w >= 6; ++i)
    dot(inside.cut_left(6, 4).centre(), 3, colour::kDim);
}

}  // namespace

JoinAction draw_join(Box page, const DesktopRadio& radio, std::size_t token_size) {
  Box form = card(page).middle(480, 350);
  draw_emblem(form.cut_top(56, 14).centre(), 32, colour::kAmber);
  text(form.cut_top(36, 6), "Paste a token and talk", Type::kHuge, colour::kText, Align::kCentre);
  text(form.cut_top(20, 26), "It is never shown, logged or saved.", Type::kBody, colour::kDim,
       Align::kCentre);

  JoinAction action = JoinAction::kNone;
  Box row = form.cut_top(44, 10);
  const bool retry = token_size > 0;
  const Box right = row.cut_right(88, 8);
  if (button(right, retry ? "Join" : "Paste", true)) action = retry ? JoinAction::kJoin : JoinAction::kPaste;
  if (retry && button(row.cut_right(76, 8), "Paste")) action = JoinAction::kPaste;
  draw_token_field(row, token_size, retry && !radio.join_error.empty());

  const bool connecting = radio.hud.state == sdk::VoiceState::kConnecting && radio.join_error.empty();
  const std::string news = connecting ? "Connecting…" : capitalised(radio.join_error);
  paragraph(form.cut_top(56, 6), wrap(news, Type::kSmall, form.w, 3), Type::kSmall,
            connecting ? colour::kAmber : colour::kRed);

  text(form.cut_top(18, 8), "A game's server gives out tokens. An operator makes one with", Type::kSmall,
       colour::kFaint, Align::kCentre);
  const Box command = form.cut_top(32).middle(380, 32);
  fill(command, colour::kRaised);
  text(command, "wilcoctl session admit ROOM PLAYER --team blue", Type::kSmall, colour::kDim, Align::kCentre);
  return action;
}

}  // namespace wilco::radio
