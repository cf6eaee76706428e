#include "wilco/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "clients/sdk/session/checks.h"
#include "libs/model/text.h"

namespace wilco::sdk {
namespace {

struct Range {
  double low;
  double high;
};
struct AnyFlag {};
struct NetId {};
struct DeviceName {};
using Names = std::span<const std::string_view>;
using Volumes = std::map<std::string, float, std::less<>>;

constexpr Range kVolumeRange{0, 2};
constexpr std::size_t kMostVolumes = 10'000;
constexpr std::size_t kLongestDeviceName = 512;
constexpr std::array<std::string_view, 3> kKeyModeNames{"ptt", "vox", "open"};
constexpr std::array<std::string_view, 3> kVoxTriggerNames{"auto", "speech", "level"};
constexpr std::array<std::string_view, 2> kSignalNames{"voice", "music"};

// The one list of plain settings: calls visit(key, field, what it allows).
void each_setting(auto& s, auto visit) {
  visit("enabled", s.enabled, AnyFlag{});
  visit("transmit", s.transmit, AnyFlag{});
  visit("input_device", s.input_device, DeviceName{});
  visit("input_channel", s.input_channel, Range{0, 255});
  visit("output_device", s.output_device, DeviceName{});
  visit("key_mode", s.key_mode, Names(kKeyModeNames));
  visit("secondary_net", s.secondary_net, NetId{});
  visit("vox_threshold", s.vox_threshold, Range{0, 1});
  visit("vox_trigger", s.vox_trigger, Names(kVoxTriggerNames));
  visit("mic_gain", s.mic_gain, Range{0, 4});
  visit("auto_gain", s.auto_gain, AnyFlag{});
  visit("noise_filter", s.noise_filter, AnyFlag{});
  visit("echo_cancel", s.echo_cancel, AnyFlag{});
  visit("vad", s.vad, AnyFlag{});
  visit("vbr", s.vbr, AnyFlag{});
  visit("signal", s.signal, Names(kSignalNames));
  visit("bitrate", s.bitrate, Range{6'000, 128'000});
  visit("jitter_frames", s.jitter_frames, Range{1, 12});
  visit("jitter_adaptive", s.jitter_adaptive, AnyFlag{});
  visit("radio_effect", s.radio_effect, AnyFlag{});
  visit("subtitles", s.subtitles, AnyFlag{});
  visit("ducking", s.ducking, Range{0, 1});
  visit("volume", s.volume, kVolumeRange);
  visit("mono", s.mono, AnyFlag{});
  visit("layers.voice", s.layers.voice, AnyFlag{});
  visit("layers.item", s.layers.item, AnyFlag{});
  visit("layers.media", s.layers.media, AnyFlag{});
  visit("layers.world", s.layers.world, AnyFlag{});
}

void each_volume_table(auto& s, auto visit) {
  visit("net_volume", s.net_volume);
  visit("player_volume", s.player_volume);
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

Error not_allowed(std::string_view key, std::string_view allowed, std::string_view text) {
  return bad_argument(fmt::format("{} must be {}, not {}", key, allowed, model::quoted(text)));
}

std::optional<std::size_t> index_of_name(Names names, std::string_view text) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return model::equal_ignoring_case(name, trimmed(text)); });
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

Status read_setting(std::string_view key, std::string_view text, bool& field, AnyFlag /*any*/) {
  static constexpr std::array<std::string_view, 8> kWords{"false", "true", "off", "on",
                                                          "no",    "yes",  "0",   "1"};
  const auto index = index_of_name(kWords, text);
  if (!index) return not_allowed(key, "true or false", text);
  field = *index % 2 == 1;
  return {};
}

template <typename Number>
Status read_setting(std::string_view key, std::string_view text, Number& field, Range range) {
  const std::string_view digits = trimmed(text);
  Number value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    const char* kind = std::is_integral_v<Number> ? "whole number" : "number";
    return not_allowed(key, fmt::format("a {} from {:g} to {:g}", kind, range.low, range.high), text);
  }
  WILCO_TRY(check_range(key, value, range.low, range.high));
  field = value;
  return {};
}

template <typename Choice>
Status read_setting(std::string_view key, std::string_view text, Choice& field, Names names) {
  const auto index = index_of_name(names, text);
  if (!index) return not_allowed(key, fmt::format("one of {}", fmt::join(names, ", ")), text);
  field = static_cast<Choice>(*index);
  return {};
}

Status read_setting(std::string_view key, std::string_view text, std::string& field, NetId /*id*/) {
  if (!text.empty()) WILCO_TRY(check_id(key, text));
  field = text;
  return {};
}

Status read_setting(std::string_view key, std::string_view text, std::string& field, DeviceName /*name*/) {
  WILCO_TRY(check_text(key, text, kLongestDeviceName));
  field = text;
  return {};
}

Status read_volume(std::string_view table, std::string_view id, std::string_view text, Volumes& volumes) {
  if (id.empty()) return bad_argument(fmt::format("{0} is set for one id at a time, as {0}.ID", table));
  WILCO_TRY(check_id(fmt::format("the id in {}", table), id));
  if (volumes.size() >= kMostVolumes && !volumes.contains(id)) {
    return bad_argument(fmt::format("{} can hold at most {} ids", table, kMostVolumes));
  }
  float volume = 1;
  WILCO_TRY(read_setting(fmt::format("{}.{}", table, model::printable(id)), text, volume, kVolumeRange));
  volumes.insert_or_assign(std::string(id), volume);
  return {};
}

Status read_layer_list(std::string_view text, Layers& layers) {
  static constexpr std::array<std::string_view, 4> kNames{"voice", "item", "media", "world"};
  std::array<bool, 4> on{};
  for (std::string_view rest = trimmed(text); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    const auto index = index_of_name(kNames, name);
    if (!index) return not_allowed("layers", "a list from voice, item, media and world", name);
    on.at(*index) = true;
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
  layers = {on[0], on[1], on[2], on[3]};
  return {};
}

std::string write_setting(const auto& field, auto /*allowed*/) { return fmt::format("{}", field); }

std::string write_setting(const auto& field, Names names) {
  const auto index = static_cast<std::size_t>(field);
  return index < names.size() ? std::string(names[index]) : std::to_string(index);
}

Error no_such_setting(std::string_view key) {
  const Settings any;
  std::string known;
  each_setting(any, [&](std::string_view name, auto&, auto) { known += fmt::format("{}, ", name); });
  return bad_argument(fmt::format("there is no setting {}; the keys are {}net_volume.ID and player_volume.ID",
                                  model::quoted(key), known));
}

}  // namespace

Status Settings::set(std::string_view key, std::string_view value) {
  const std::string_view group = key.substr(0, key.find('.'));
  std::optional<Status> status;
  if (model::equal_ignoring_case(key, "layers")) status = read_layer_list(value, layers);
  each_setting(*this, [&](std::string_view name, auto& field, auto allowed) {
    if (model::equal_ignoring_case(key, name)) status = read_setting(name, value, field, allowed);
  });
  each_volume_table(*this, [&](std::string_view name, Volumes& volumes) {
    if (!model::equal_ignoring_case(group, name)) return;
    status = read_volume(name, key.substr(std::min(key.size(), group.size() + 1)), value, volumes);
  });
  if (!status) return no_such_setting(key);
  // The default level is a choice too when it is asked for, and only the trigger can record that.
  const bool level_chosen = status->ok() && model::equal_ignoring_case(key, "vox_threshold");
  if (level_chosen && vox_trigger == VoxTrigger::kAuto && vox_follows_speech())
    vox_trigger = VoxTrigger::kLevel;
  return *status;
}

bool Settings::vox_follows_speech() const {
  if (vox_trigger != VoxTrigger::kAuto) return vox_trigger == VoxTrigger::kSpeech;
  return vox_threshold == Settings{}.vox_threshold;
}

Result<std::string> Settings::get(std::string_view key) const {
  const std::string_view group = key.substr(0, key.find('.'));
  std::optional<std::string> value;
  each_setting(*this, [&](std::string_view name, const auto& field, auto allowed) {
    if (model::equal_ignoring_case(key, name)) value = write_setting(field, allowed);
  });
  each_volume_table(*this, [&](std::string_view name, const Volumes& volumes) {
    if (!model::equal_ignoring_case(group, name) || key.size() <= group.size() + 1) return;
    const auto found = volumes.find(key.substr(group.size() + 1));
    value = fmt::format("{}", found != volumes.end() ? found->second : 1);
  });
  if (!value) return no_such_setting(key);
  return *value;
}

Status Settings::validate() const {
  Settings scratch;
  for (const Entry& entry : entries()) WILCO_TRY(scratch.set(entry.key, entry.value));
  return {};
}

std::vector<Settings::Entry> Settings::entries() const {
  std::vector<Entry> all;
  each_setting(*this, [&](const char* name, const auto& field, auto allowed) {
    all.push_back({name, write_setting(field, allowed)});
  });
  each_volume_table(*this, [&](std::string_view name, const Volumes& volumes) {
    for (const auto& [id, volume] : volumes) {
      all.push_back({fmt::format("{}.{}", name, id), fmt::format("{}", volume)});
    }
  });
  return all;
}

}  // namespace wilco::sdk
