#pragma once

#include "clients/radio/token_field.h"
#include "clients/radio/views.h"
#include "clients/radio/window.h"

namespace wilco::radio {

// The program's loop: events to the radio, and the radio's state to the window.
class App {
 public:
  App(Window& window, DesktopRadio& radio, DemoWorld& world, SettingsStore& store, TokenField token)
      : window_(window), radio_(radio), world_(world), store_(store), token_(std::move(token)) {}

  // Until the window is closed, or SIGINT or SIGTERM.
  void run();

 private:
  void handle(const SDL_Event& event);
  void try_token();
  void try_token_file(const std::string& path);
  void update();
  void save();
  void lay_out();
  void draw();

  Window& window_;
  DesktopRadio& radio_;
  DemoWorld& world_;
  SettingsStore& store_;
  TokenField token_;
  Screen screen_ = Screen::kJoin;
  Clock::time_point now_ = Clock::now();
  Clock::time_point next_save_;
  bool walking_ = false;
  bool quit_ = false;
};

}  // namespace wilco::radio
