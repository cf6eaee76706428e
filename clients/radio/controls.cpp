#include "clients/radio/controls.h"

#include <algorithm>

namespace wilco::radio {
namespace {

constexpr double kMetresASecond = 9;
constexpr double kRadiansASecond = 2.6;

void set_talk_key(SDL_Scancode key, bool down, sdk::Client& client) {
  if (key == kPrimaryKey) client.set_key(sdk::Key::kPrimary, down);
  if (key == kSecondaryKey) client.set_key(sdk::Key::kSecondary, down);
}

}  // namespace

std::string key_label(SDL_Scancode key) { return SDL_GetKeyName(SDL_GetKeyFromScancode(key)); }

void toggle_layer(DesktopRadio& radio, const LayerKey& layer) {
  sdk::Settings next = radio.settings;
  next.layers.*layer.is_on = !(next.layers.*layer.is_on);
  radio.change(next);
}

void handle_radio_keys(const SDL_Event& event, bool typing, DesktopRadio& radio) {
  // The release of a key that is down now will go to another window.
  if (event.type == SDL_WINDOWEVENT && event.window.event == SDL_WINDOWEVENT_FOCUS_LOST)
    radio.client->release_keys();
  if (event.type == SDL_KEYUP) set_talk_key(event.key.keysym.scancode, false, *radio.client);
  if (event.type != SDL_KEYDOWN || event.key.repeat != 0 || typing) return;
  // X11 can send keys to the window under the pointer, focus or not. SDL then names no window.
  if (event.key.windowID == 0) return;
  if ((event.key.keysym.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI)) != 0) return;

  const SDL_Scancode key = event.key.keysym.scancode;
  set_talk_key(key, true, *radio.client);
  if (key == kCycleKey) radio.cycle_net();
  for (const LayerKey& layer : kLayerKeys) {
    if (key == layer.key) toggle_layer(radio, layer);
  }
}

bool walk(DemoWorld& world, std::chrono::duration<double> elapsed) {
  const Uint8* down = SDL_GetKeyboardState(nullptr);
  const int ahead = (down[SDL_SCANCODE_W] | down[SDL_SCANCODE_UP]) -  //
                    (down[SDL_SCANCODE_S] | down[SDL_SCANCODE_DOWN]);
  const int right = down[SDL_SCANCODE_D] - down[SDL_SCANCODE_A];
  const int turn = (down[SDL_SCANCODE_E] | down[SDL_SCANCODE_RIGHT]) -  //
                   (down[SDL_SCANCODE_Q] | down[SDL_SCANCODE_LEFT]);
  if (ahead == 0 && right == 0 && turn == 0) return false;

  const double seconds = std::min(elapsed.count(), 0.05);
  const double step = kMetresASecond * seconds;
  world.turn(turn * kRadiansASecond * seconds);
  const Spot from = world.listener();
  const Spot facing = world.facing();
  world.move_to({from.x + step * (ahead * facing.x - right * facing.z),
                 from.z + step * (ahead * facing.z + right * facing.x)});
  return true;
}

}  // namespace wilco::radio
