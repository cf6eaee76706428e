#include "clients/radio/app.h"

#include <cerrno>
#include <thread>
#include <utility>

#include "clients/radio/controls.h"
#include "clients/radio/theme.h"

namespace wilco::radio {
namespace {

using namespace std::chrono_literals;

// Input wakes the loop at once. These are how soon it looks at the radio again.
constexpr int kLivelyWaitMs = 33;
constexpr int kIdleWaitMs = 100;
constexpr auto kShortestFrame = 12ms;
constexpr auto kSaveEvery = 500ms;

}  // namespace

void App::run() {
  for (bool lively = true; !quit_;) {
    SDL_Event event;
    bool had_input = false;
    for (int got = SDL_WaitEventTimeout(&event, lively ? kLivelyWaitMs : kIdleWaitMs); got != 0;
         got = SDL_PollEvent(&event)) {
      handle(event);
      had_input = true;
    }
    update();
    lay_out();
    const bool painted = window_.paint();
    lively = painted || had_input || walking_;
    if (painted) std::this_thread::sleep_until(now_ + kShortestFrame);
  }
  save();
}

void App::handle(const SDL_Event& event) {
  const bool typing = screen_ == Screen::kJoin;
  if (event.type == SDL_QUIT) quit_ = true;
  // ImGui aims a click by the layout before it, and must see both halves of a quick one.
  const bool click = event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP;
  if (click) lay_out();
  window_.handle(event);
  if (click) lay_out();
  handle_radio_keys(event, typing, radio_);
  if (!radio_.in_room() && token_.handle(event, typing)) try_token();
  if (!radio_.in_room() && event.type == SDL_DROPFILE) try_token_file(event.drop.file);
  if (event.type == SDL_DROPFILE || event.type == SDL_DROPTEXT) SDL_free(event.drop.file);
  if (event.type != SDL_KEYDOWN) return;
  if (event.key.keysym.sym == SDLK_F1) screen_ = Screen::kMap;
  if (event.key.keysym.sym == SDLK_F2) screen_ = Screen::kSettings;
  if (event.key.keysym.sym == SDLK_ESCAPE) screen_ = radio_.in_room() ? Screen::kMap : Screen::kJoin;
}

void App::try_token() {
  screen_ = Screen::kJoin;
  radio_.join(token_.secret());
}

void App::try_token_file(const std::string& path) {
  screen_ = Screen::kJoin;
  if (token_.read_file(path)) {
    try_token();
  } else {
    radio_.join_error = "that file cannot be read: " + std::generic_category().message(errno);
  }
}

void App::update() {
  const Clock::time_point before = std::exchange(now_, Clock::now());
  const bool was_in_room = radio_.in_room();
  radio_.update(now_);
  if (radio_.in_room() && screen_ == Screen::kJoin) screen_ = Screen::kMap;
  if (radio_.in_room()) token_.clear();
  if (was_in_room && !radio_.in_room()) screen_ = Screen::kJoin;
  if (screen_ != Screen::kSettings) radio_.set_mic_test(false);
  // An input method would otherwise take the talk keys for the start of a word.
  if (const bool typing = screen_ == Screen::kJoin; typing != (SDL_IsTextInputActive() == SDL_TRUE))
    typing ? SDL_StartTextInput() : SDL_StopTextInput();

  walking_ = screen_ == Screen::kMap && walk(world_, now_ - before);
  world_.update(now_);
  // A slow disk must not hold up the release of a key, nor a slider.
  const bool keyed = radio_.settings.key_mode == sdk::KeyMode::kPtt && !radio_.hud.transmitting_on.empty();
  if (now_ >= next_save_ && !keyed && !ImGui::GetIO().MouseDown[0]) save();
}

void App::save() {
  next_save_ = now_ + kSaveEvery;
  if (const sdk::Settings next = store_.sync(radio_.settings); next != radio_.settings) radio_.change(next);
}

void App::lay_out() {
  window_.lay_out([this] { draw(); });
}

void App::draw() {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  Box page{kGap, 0, std::floor(size.x) - 2 * kGap, std::floor(size.y) - kGap};
  draw_header(page.cut_top(56).inset(0, 8), radio_, screen_);
  Box column = page.cut_left(kColumnWidth, kGap);
  draw_hud(column, radio_, now_);
  draw_nets(column, radio_);
  draw_notices(page, radio_, store_);

  if (screen_ == Screen::kSettings) {
    draw_settings(page, radio_, store_);
  } else if (screen_ == Screen::kMap) {
    draw_traffic(page.cut_bottom(140, kGap), radio_);
    draw_map(page, radio_, world_);
  } else if (const JoinAction action = draw_join(page, radio_, token_.size()); action != JoinAction::kNone) {
    if (action == JoinAction::kPaste) token_.paste();
    try_token();
  }
}

}  // namespace wilco::radio
