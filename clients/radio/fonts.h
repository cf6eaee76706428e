#pragma once

#include <fontconfig/fontconfig.h>
#include <imgui.h>

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace wilco::radio {

enum class Type { kLabel, kSmall, kBody, kStrong, kTitle, kHuge };

// Inter, or the system's sans-serif. A callsign may be in any script, so characters join ImGui's atlas as
// they are met, each from the first installed font that has it.
class Fonts {
 public:
  Fonts();

  static Fonts& current() { return *static_cast<Fonts*>(ImGui::GetIO().UserData); }
  static float line_height(Type type);
  ImFont* font(Type type) const { return fonts_.at(static_cast<std::size_t>(type)); }

  // `text` is valid UTF-8 that is about to be drawn.
  void need(std::string_view text);
  // Between frames. Returns whether the atlas has changed.
  bool refresh(float scale);

 private:
  using Choices = std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)>;

  static Choices choices(int weight);
  ImFont* add(const FcFontSet* choices, float pixels);

  Choices regular_;
  Choices semibold_;
  std::set<ImWchar> characters_;
  bool stale_ = true;
  float scale_ = 0;
  std::array<ImFont*, 6> fonts_{};
  // What the atlas points to while it is built.
  std::map<std::string, std::vector<char>> files_;
  std::vector<std::vector<ImWchar>> ranges_;
};

}  // namespace wilco::radio
