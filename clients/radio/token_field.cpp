#include "clients/radio/token_field.h"

#include <fstream>
#include <iostream>
#include <memory>

namespace wilco::radio {
namespace {

// More than any token, so that join() can say that it is too long.
constexpr std::size_t kMostTokenBytes = 16 * 1024;

}  // namespace

bool TokenField::handle(const SDL_Event& event, bool typing) {
  if (event.type == SDL_TEXTINPUT && typing) set(text_ + event.text.text);

  return event.type == SDL_KEYDOWN && event.key.repeat == 0 && handle_key(event.key.keysym, typing);
}

bool TokenField::handle_key(const SDL_Keysym& key, bool typing) {
  const bool command = (key.mod & (KMOD_CTRL | KMOD_GUI)) != 0;
  const bool v = key.sym == SDLK_v || key.scancode == SDL_SCANCODE_V;
  if ((command && v) || ((key.mod & KMOD_SHIFT) != 0 && key.sym == SDLK_INSERT)) {
    paste();
    return true;
  }
  // Nobody mends a hidden token a letter at a time.
  if (typing && (key.sym == SDLK_BACKSPACE || key.sym == SDLK_DELETE)) clear();
  return typing && (key.sym == SDLK_RETURN || key.sym == SDLK_KP_ENTER);
}

void TokenField::paste() {
  const std::unique_ptr<char, decltype(&SDL_free)> text(SDL_GetClipboardText(), SDL_free);
  set(text ? text.get() : "");
}

void TokenField::set(std::string_view text) { text_ = text.substr(0, kMostTokenBytes); }

bool TokenField::read_file(const std::string& path) {
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& in = path == "-" ? std::cin : file;
  std::string text(kMostTokenBytes, '\0');
  in.read(text.data(), std::ssize(text));
  if (!in.good() && !in.eof()) return false;
  text_ = text.substr(0, in.gcount());
  return true;
}

}  // namespace wilco::radio
