#include "clients/radio/window.h"

#include <SDL_opengl.h>
#include <backends/imgui_impl_opengl2.h>

#include <algorithm>
#include <cfloat>
#include <stdexcept>

#include "clients/radio/theme.h"

namespace wilco::radio {
namespace {

constexpr float kWidth = 1120;
constexpr float kHeight = 700;
constexpr float kLeastWidth = 980;
constexpr float kLeastHeight = 600;

[[noreturn]] void fail_with_sdl(const std::string& what) {
  throw std::runtime_error(what + ": " + SDL_GetError());
}

float scale_for_screen() {
  SDL_Rect screen{};
  SDL_GetDisplayBounds(0, &screen);
  return std::min(screen.w, screen.h) >= 1800 ? 2 : 1;
}

std::size_t hash_of(const ImDrawData& data) {
  std::size_t hash = 0;
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const auto& vertices = data.CmdLists[i]->VtxBuffer;
    const std::string_view bytes(reinterpret_cast<const char*>(vertices.Data), vertices.size_in_bytes());
    hash = hash * 31 + std::hash<std::string_view>{}(bytes);
  }
  return hash;
}

void apply_theme(ImGuiStyle& style) {
  style.WindowPadding = style.ItemSpacing = {0, 0};
  style.WindowBorderSize = 0;
  style.PopupRounding = style.ScrollbarRounding = 6;
  style.ScrollbarSize = 10;
  const auto set = [&](ImGuiCol what, Colour to) { style.Colors[what] = ImGui::ColorConvertU32ToFloat4(to); };
  set(ImGuiCol_PopupBg, colour::kRaised);
  set(ImGuiCol_Border, colour::kFaint);
  set(ImGuiCol_ScrollbarBg, 0);
  set(ImGuiCol_ScrollbarGrab, colour::kLine);
  set(ImGuiCol_ScrollbarGrabHovered, colour::kFaint);
  set(ImGuiCol_ScrollbarGrabActive, colour::kDim);
}

}  // namespace

Window::Video::Video() {
  SDL_SetHint(SDL_HINT_APP_NAME, "Wilco Radio");
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  if (SDL_Init(SDL_INIT_VIDEO) != 0) fail_with_sdl("there is no display");
  // SDL's last resort, with which the program would run unseen.
  if (std::string_view(SDL_GetCurrentVideoDriver()) == "offscreen")
    throw std::runtime_error("there is no display; wilco-bot is the client that needs none");
}

Window::Window(std::optional<float> scale)
    : wanted_scale_(scale.value_or(scale_for_screen())), scale_(wanted_scale_) {
  const auto units = [&](float points) { return static_cast<int>(points * scale_); };
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
  window_.reset(SDL_CreateWindow("Wilco Radio", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, units(kWidth),
                                 units(kHeight),
                                 SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI));
  if (!window_) fail_with_sdl("the window will not open");
  SDL_SetWindowMinimumSize(window_.get(), units(kLeastWidth / 2), units(kLeastHeight / 2));
  gl_.reset(SDL_GL_CreateContext(window_.get()));
  if (!gl_) fail_with_sdl("OpenGL will not start");
  SDL_GL_SetSwapInterval(0);  // A key never waits for the screen.

  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.UserData = &fonts_;
  apply_theme(ImGui::GetStyle());
  ImGui_ImplOpenGL2_Init();
}

Window::~Window() {
  ImGui_ImplOpenGL2_Shutdown();
  ImGui::DestroyContext();
}

// ImGui gets the mouse alone, so no key can be taken from the radio.
void Window::handle(const SDL_Event& event) {
  ImGuiIO& io = ImGui::GetIO();
  if (event.type == SDL_MOUSEMOTION) io.MousePos = {event.motion.x / scale_, event.motion.y / scale_};
  if (event.type == SDL_MOUSEWHEEL) io.MouseWheel += static_cast<float>(event.wheel.y);
  if (event.type == SDL_WINDOWEVENT) {
    shown_.reset();
    if (event.window.event == SDL_WINDOWEVENT_LEAVE && !io.MouseDown[0]) io.MousePos = {-FLT_MAX, -FLT_MAX};
  }
  const bool click = event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP;
  if (!click || event.button.button != SDL_BUTTON_LEFT) return;
  io.MousePos = {event.button.x / scale_, event.button.y / scale_};
  io.MouseDown[0] = event.type == SDL_MOUSEBUTTONDOWN;
}

void Window::lay_out(const std::function<void()>& draw) {
  int width = 0;
  int height = 0;
  int pixels = 0;
  SDL_GetWindowSize(window_.get(), &width, &height);
  SDL_GL_GetDrawableSize(window_.get(), &pixels, nullptr);
  scale_ = std::clamp(std::min(width / kLeastWidth, height / kLeastHeight), 0.3F, wanted_scale_);
  const float density = scale_ * (width > 0 && pixels > 0 ? static_cast<float>(pixels) / width : 1);
  if (fonts_.refresh(density)) {
    ImGui_ImplOpenGL2_DestroyFontsTexture();
    shown_.reset();
  }
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {width / scale_, height / scale_};
  io.DisplayFramebufferScale = {density, density};
  const Uint64 now_ms = SDL_GetTicks64();
  io.DeltaTime = static_cast<float>(std::max<Uint64>(now_ms - last_layout_ms_, 1)) / 1000;
  last_layout_ms_ = now_ms;

  ImGui_ImplOpenGL2_NewFrame();
  ImGui::NewFrame();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(io.DisplaySize);
  ImGui::Begin("radio", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoScrollWithMouse);
  draw();
  ImGui::End();
  ImGui::Render();
}

bool Window::paint() {
  if ((SDL_GetWindowFlags(window_.get()) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN)) != 0) return false;
  const std::size_t hash = hash_of(*ImGui::GetDrawData());
  if (hash == shown_) return false;
  shown_ = hash;
  const ImVec4 background = ImGui::ColorConvertU32ToFloat4(colour::kBackground);
  glClearColor(background.x, background.y, background.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
  SDL_GL_SwapWindow(window_.get());
  return true;
}

}  // namespace wilco::radio
