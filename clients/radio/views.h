#pragma once

#include "clients/radio/box.h"
#include "clients/radio/settings_store.h"
#include "clients/radio/world.h"

namespace wilco::radio {

enum class Screen { kJoin, kMap, kSettings };
enum class JoinAction { kNone, kPaste, kJoin };

// Always in sight.
void draw_header(Box box, DesktopRadio& radio, Screen& screen);
void draw_nets(Box box, DesktopRadio& radio);
// The HUD, with subtitles under it. Cuts them off the bottom of `column`.
void draw_hud(Box& column, const DesktopRadio& radio, Clock::time_point now);
// Cuts them off the top of `page`.
void draw_notices(Box& page, const DesktopRadio& radio, const SettingsStore& store);

// The screens.
JoinAction draw_join(Box page, const DesktopRadio& radio, std::size_t token_size);
void draw_map(Box box, DesktopRadio& radio, DemoWorld& world);
void draw_traffic(Box box, const DesktopRadio& radio);
void draw_settings(Box page, DesktopRadio& radio, const SettingsStore& store);

}  // namespace wilco::radio
