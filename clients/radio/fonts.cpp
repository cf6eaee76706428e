#include "clients/radio/fonts.h"

#include <imgui_freetype.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace wilco::radio {
namespace {

struct Cut {
  float line_height;
  bool semibold;
};

// By Type.
constexpr std::array<Cut, 6> kCuts{
    {{13, true}, {15, false}, {17, false}, {17, true}, {22, true}, {32, true}}};
constexpr std::size_t kMostCharacters = 4000;

std::set<ImWchar> usual_characters() {
  std::set<ImWchar> usual{u'…', u'·', u'•', u'×', 0xFFFD};
  for (ImWchar c = ' '; c <= '~'; ++c) usual.insert(c);
  return usual;
}

FcPattern* first_with(const FcFontSet* choices, ImWchar character) {
  for (int i = 0; choices != nullptr && i < choices->nfont; ++i) {
    FcPattern* font = choices->fonts[i];
    FcCharSet* characters = nullptr;
    FcBool outline = FcFalse;
    FcPatternGetBool(font, FC_OUTLINE, 0, &outline);
    FcPatternGetCharSet(font, FC_CHARSET, 0, &characters);
    if (outline && characters != nullptr && FcCharSetHasChar(characters, character)) return font;
  }
  return nullptr;
}

std::vector<char> read_font_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::vector<char> bytes(error ? 0 : size);
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) bytes.clear();
  return bytes;
}

}  // namespace

Fonts::Fonts()
    : regular_(choices(FC_WEIGHT_REGULAR)),
      semibold_(choices(FC_WEIGHT_SEMIBOLD)),
      characters_(usual_characters()) {}

float Fonts::line_height(Type type) { return kCuts.at(static_cast<std::size_t>(type)).line_height; }

Fonts::Choices Fonts::choices(int weight) {
  const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> wanted(
      FcNameParse(reinterpret_cast<const FcChar8*>("Inter,sans\\-serif")), FcPatternDestroy);
  FcPatternAddInteger(wanted.get(), FC_WEIGHT, weight);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  return {FcFontSort(nullptr, wanted.get(), FcTrue, nullptr, &result), FcFontSetDestroy};
}

void Fonts::need(std::string_view text) {
  for (auto at = text.begin(); at != text.end();) {
    const char32_t c = utf8::unchecked::next(at);
    if (c <= '~' || c > IM_UNICODE_CODEPOINT_MAX || !characters_.insert(static_cast<ImWchar>(c)).second)
      continue;
    stale_ = true;
    if (characters_.size() > kMostCharacters) characters_ = usual_characters();
  }
}

bool Fonts::refresh(float scale) {
  if (!stale_ && scale == scale_) return false;
  stale_ = false;
  scale_ = scale;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  atlas.FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
  atlas.FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
  for (std::size_t i = 0; i < kCuts.size(); ++i)
    fonts_.at(i) = add((kCuts.at(i).semibold ? semibold_ : regular_).get(), kCuts.at(i).line_height * scale);
  if (!atlas.Build()) {
    atlas.Clear();
    fonts_.fill(atlas.AddFontDefault());
    atlas.Build();
  }
  atlas.ClearInputData();
  files_.clear();
  ranges_.clear();
  return true;
}

ImFont* Fonts::add(const FcFontSet* choices, float pixels) {
  // In the order of their first character, so that the font of the space gives the line its metrics.
  std::vector<std::pair<FcPattern*, std::vector<ImWchar>>> parts;
  for (const ImWchar c : characters_) {
    FcPattern* source = first_with(choices, c);
    if (source == nullptr) continue;
    auto part = std::ranges::find(parts, source, [](const auto& each) { return each.first; });
    if (part == parts.end()) part = parts.insert(part, {source, {}});
    part->second.insert(part->second.end(), {c, c});
  }
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFont* font = nullptr;
  for (auto& [source, ranges] : parts) {
    FcChar8* path = nullptr;
    if (FcPatternGetString(source, FC_FILE, 0, &path) != FcResultMatch) continue;
    const auto [file, fresh] = files_.try_emplace(reinterpret_cast<const char*>(path));
    if (fresh) file->second = read_font_file(file->first);
    if (file->second.empty()) continue;
    ranges.push_back(0);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.MergeMode = font != nullptr;
    FcPatternGetInteger(source, FC_INDEX, 0, &config.FontNo);
    font = atlas.AddFontFromMemoryTTF(file->second.data(), static_cast<int>(file->second.size()), pixels,
                                      &config, ranges_.emplace_back(std::move(ranges)).data());
  }
  return font != nullptr ? font : atlas.AddFontDefault();
}

}  // namespace wilco::radio
