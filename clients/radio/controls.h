#pragma once

// The keyboard. Keys go by their place and not their letter, as in most games, so every layout has them.

#include <SDL.h>

#include "clients/radio/world.h"

namespace wilco::radio {

inline constexpr SDL_Scancode kPrimaryKey = SDL_SCANCODE_V;
inline constexpr SDL_Scancode kSecondaryKey = SDL_SCANCODE_B;
inline constexpr SDL_Scancode kCycleKey = SDL_SCANCODE_M;

struct LayerKey {
  SDL_Scancode key;
  const char* name;
  bool sdk::Layers::* is_on;
};

inline constexpr std::array<LayerKey, 4> kLayerKeys{{{SDL_SCANCODE_1, "Voice", &sdk::Layers::voice},
                                                     {SDL_SCANCODE_2, "Item", &sdk::Layers::item},
                                                     {SDL_SCANCODE_3, "Media", &sdk::Layers::media},
                                                     {SDL_SCANCODE_4, "World", &sdk::Layers::world}}};

// What is printed on that key.
std::string key_label(SDL_Scancode key);

void toggle_layer(DesktopRadio& radio, const LayerKey& layer);

// While `typing`, presses are ignored and releases still count.
void handle_radio_keys(const SDL_Event& event, bool typing, DesktopRadio& radio);

// Returns whether the listener is on the move.
bool walk(DemoWorld& world, std::chrono::duration<double> elapsed);

}  // namespace wilco::radio
