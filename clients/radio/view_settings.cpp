#include <map>

#include "clients/radio/controls.h"
#include "clients/radio/views.h"
#include "clients/radio/widgets.h"

namespace wilco::radio {
namespace {

constexpr float kRow = 34;
constexpr float kCardTrim = 48;  // A card's heading and padding.
constexpr float kSettingsHeight = 13 * kRow + 2 * kCardTrim + 4 * kGap;
constexpr float kVoxHeight = 2 * kRow;

using Volumes = decltype(sdk::Settings::net_volume);

std::vector<Choice> device_choices(const sdk::DeviceStatus& status, const std::string& chosen) {
  std::vector<Choice> choices{{"", "System default"}};
  for (const std::string& name : status.available) choices.push_back({name, name});
  if (status.name.empty() && std::ranges::find(choices, chosen, &Choice::value) == choices.end())
    choices.push_back({chosen, chosen + " (unplugged)"});
  return choices;
}

std::vector<Choice> channel_choices(const DesktopRadio& radio, int chosen) {
  std::vector<Choice> choices{{"0", "All channels"}};
  for (int channel = 1; channel <= std::max(radio.client->input_format().channels, chosen); ++channel)
    choices.push_back({std::to_string(channel), "Channel " + std::to_string(channel)});
  return choices;
}

std::vector<Choice> net_choices(const DesktopRadio& radio) {
  std::vector<Choice> choices;
  choices.reserve(radio.nets.size());
  for (const sdk::Net& net : radio.nets) choices.push_back({net.id, net.name});
  return choices;
}

// Those heard lately, and those whose volume is set. In a fixed order, so that no slider moves under the
// hand.
std::vector<Choice> player_choices(const DesktopRadio& radio) {
  std::map<std::string_view, std::string_view> callsigns;
  for (const HeardCall& call : radio.calls) {
    if (!call.talker.local) callsigns.try_emplace(call.talker.player, name_of(call.talker));
  }
  for (const auto& [id, volume] : radio.settings.player_volume) callsigns.try_emplace(id, id);
  std::vector<Choice> choices;
  choices.reserve(callsigns.size());
  for (const auto& [id, callsign] : callsigns) choices.push_back({std::string(id), std::string(callsign)});
  return choices;
}

void edit_voice(Box box, const DesktopRadio& radio, sdk::Settings& settings) {
  static constexpr std::array kModes{"Push to talk", "By voice", "Open mic"};
  toggle(box.cut_top(kRow), "Voice chat", settings.enabled);
  auto mode = static_cast<int>(settings.key_mode);
  if (segments(box.cut_top(kRow + 8).inset(0, 4), kModes, mode)) settings.key_mode = sdk::KeyMode{mode};
  auto nets = net_choices(radio);
  nets.insert(nets.begin(), {"", "The first flight net"});
  drop_down(box.cut_top(kRow), "Second key", nets, settings.secondary_net);
  toggle(box.cut_top(kRow), "Subtitles", settings.subtitles);
}

void edit_microphone(Box box, DesktopRadio& radio, sdk::Settings& settings) {
  toggle(box.cut_top(kRow), "Use the microphone", settings.transmit);
  drop_down(box.cut_top(kRow), "Device", device_choices(radio.input, settings.input_device),
            settings.input_device);
  slider(box.cut_top(kRow), "gain", "Gain", settings.mic_gain, 4, 1);
  const bool vox = settings.key_mode == sdk::KeyMode::kVox;
  Box level = box.cut_top(kRow);
  text(level.cut_left(119), "Level", Type::kBody, colour::kText);
  bool on_speech = settings.vox_follows_speech();
  meter(level.middle(level.w, 10), radio.hud.mic_level, colour::kGreen,
        vox && !on_speech ? std::optional(settings.vox_threshold) : std::nullopt);
  if (vox) toggle(box.cut_top(kRow), "Open for any speech", on_speech);
  if (on_speech != settings.vox_follows_speech())
    settings.vox_trigger = on_speech ? sdk::VoxTrigger::kSpeech : sdk::VoxTrigger::kLevel;
  if (vox && !on_speech &&
      slider(box.cut_top(kRow), "vox", "Opens at", settings.vox_threshold, 0.3F,
             sdk::Settings{}.vox_threshold)) {
    settings.vox_trigger = sdk::VoxTrigger::kLevel;
  }

  const bool testing = radio.mic_test();
  const std::string hold =
      settings.key_mode == sdk::KeyMode::kPtt ? "Hold " + key_label(kPrimaryKey) + " and speak" : "Speak";
  if (button(box.cut_top(kRow + 10).inset(0, 5), testing ? "Stop the test" : "Test the microphone", testing))
    radio.set_mic_test(!testing);
  if (testing)
    text(box.cut_top(22), hold + " to hear how you sound.", Type::kSmall, colour::kAmber, Align::kCentre);
  toggle(box.cut_top(kRow), "Filter out noise", settings.noise_filter);
  toggle(box.cut_top(kRow), "Cancel echo", settings.echo_cancel);
  toggle(box.cut_top(kRow), "Automatic gain", settings.auto_gain);
  std::string channel = std::to_string(settings.input_channel);
  drop_down(box.cut_top(kRow), "Input", channel_choices(radio, settings.input_channel), channel);
  settings.input_channel = std::stoi(channel);
}

void edit_output(Box box, const DesktopRadio& radio, sdk::Settings& settings) {
  drop_down(box.cut_top(kRow), "Device", device_choices(radio.output, settings.output_device),
            settings.output_device);
  slider(box.cut_top(kRow), "volume", "Volume", settings.volume, 2, 1);
  slider(box.cut_top(kRow), "ducking", "Duck music", settings.ducking, 1, sdk::Settings{}.ducking);
  toggle(box.cut_top(kRow), "Radio effect", settings.radio_effect);
  toggle(box.cut_top(kRow), "Mono", settings.mono);
}

void edit_volumes(Box box, const char* id, const std::vector<Choice>& whose, Volumes& volumes,
                  std::string_view if_none) {
  if (whose.empty()) text(Box(box).cut_top(24), if_none, Type::kSmall, colour::kFaint);
  scrolling_list(box, id, whose.size(), kRow - 2, [&](Box row, std::size_t i) {
    const auto found = volumes.find(whose[i].value);
    float volume = found != volumes.end() ? found->second : 1;
    if (slider(row, "volume", whose[i].name, volume, 2, 1)) volumes[whose[i].value] = volume;
  });
}

void edit_all(Box right, DesktopRadio& radio, sdk::Settings& settings) {
  Box left = right.cut_left(std::floor((right.w - kGap) / 2), kGap);
  ImGui::PushID("left");
  edit_voice(card(left.cut_top(4 * kRow + 8 + kCardTrim, kGap), "VOICE"), radio, settings);
  edit_microphone(card(left, "MICROPHONE"), radio, settings);
  ImGui::PopID();
  edit_output(card(right.cut_top(5 * kRow + kCardTrim, kGap), "OUTPUT"), radio, settings);
  edit_volumes(card(right.cut_top(4 * (kRow - 2) + kCardTrim + 4, kGap), "VOLUME OF EACH NET"), "net volumes",
               net_choices(radio), settings.net_volume, "Nets appear when you join.");
  edit_volumes(card(right, "VOLUME OF EACH PLAYER"), "player volumes", player_choices(radio),
               settings.player_volume, "Players appear once you have heard them.");
}

}  // namespace

void draw_settings(Box page, DesktopRadio& radio, const SettingsStore& store) {
  if (store.problem().empty()) {
    text(page.cut_bottom(18, 8).inset(kPadding, 0), "Changes are saved to " + store.path().string(),
         Type::kSmall, colour::kFaint);
  }
  sdk::Settings settings = radio.settings;
  const float height = kSettingsHeight + (settings.key_mode == sdk::KeyMode::kVox ? kVoxHeight : 0);
  scrolling_list(page, "settings", 1, std::max(page.h, height),
                 [&](Box all, std::size_t /*row*/) { edit_all(all, radio, settings); });
  if (settings != radio.settings) radio.change(settings);
}

}  // namespace wilco::radio
