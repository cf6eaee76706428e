#pragma once

#include "clients/radio/box.h"
#include "clients/radio/settings_store.h"
#include "clients/radio/world.h"

namespace wilco::radio {

enum class Screen { kJoin, kMap, kSettings };
enum class JoinAction { kNone, kPaste, kJoin };

// Always in sight.
void draw_header(Box box, Radio& radio, Screen& screen);
void draw_nets(Box box, Radio& radio);
// The HUD, with subtitles under it. Cuts them off the bottom of `column`.
void draw_hud(Box& column, const Radio& radio, Clock::time_point now);
// Cuts them off the top of `page`.
void draw_notices(Box& page, const Radio& radio, const SettingsStore& store);

// The screens.
JoinAction draw_join(Box page, const Radio& radio, std::size_t token_size);
void draw_map(Box box, Radio& radio, World& world);
void draw_traffic(Box box, const Radio& radio);
void draw_settings(Box page, Radio& radio, const SettingsStore& store);

}  // namespace wilco::radio
