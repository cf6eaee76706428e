#pragma once

#include <SDL.h>

#include <string>

namespace wilco::radio {

// A token on its way to join(). It is a secret, so it is kept from the views and from ImGui, which get only
// its length.
class TokenField {
 public:
  // Returns whether the token is whole and should be tried: after a paste or Enter. Other keys
  // count only while `typing`.
  bool handle(const SDL_Event& event, bool typing);
  void paste();

  // Returns false if it cannot be read. "-" is standard input.
  bool read_file(const std::string& path);
  void clear() { text_.clear(); }

  std::size_t size() const { return text_.size(); }
  std::string_view secret() const { return text_; }

 private:
  void set(std::string_view text);
  bool handle_key(const SDL_Keysym& key, bool typing);

  std::string text_;
};

}  // namespace wilco::radio
