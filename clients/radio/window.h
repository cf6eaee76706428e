#pragma once

#include <SDL.h>

#include <functional>
#include <optional>

#include "clients/radio/fonts.h"

namespace wilco::radio {

// An SDL window with ImGui in it. Views work in points; `scale` is the window's units to a point.
class Window {
 public:
  // With no scale, it goes by the size of the screen. Throws std::runtime_error.
  explicit Window(std::optional<float> scale);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  void handle(const SDL_Event& event);
  // Costs little: nothing is painted.
  void lay_out(const std::function<void()>& draw);
  // Paints the last layout, unless it is what the window shows already. Returns whether it painted.
  bool paint();

 private:
  struct Video {
    Video();
    ~Video() { SDL_Quit(); }
  };

  Video video_;
  float wanted_scale_;
  float scale_;  // Less, in a window too small for the layout.
  std::unique_ptr<SDL_Window, decltype(&SDL_DestroyWindow)> window_{nullptr, SDL_DestroyWindow};
  std::unique_ptr<void, decltype(&SDL_GL_DeleteContext)> gl_{nullptr, SDL_GL_DeleteContext};
  Fonts fonts_;
  Uint64 last_layout_ms_ = 0;
  std::optional<std::size_t> shown_;  // A hash of what was painted.
};

}  // namespace wilco::radio
