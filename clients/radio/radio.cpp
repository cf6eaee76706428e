#include "clients/radio/radio.h"

#include <algorithm>

#include "clients/radio/log.h"

namespace wilco::radio {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostCalls = 200;

void note_device(const char* what, sdk::DeviceStatus& shown, sdk::DeviceStatus status) {
  const auto describe = [](const sdk::DeviceStatus& device) -> std::string {
    if (device.state == sdk::DeviceState::kOpen) return device.name.empty() ? "default" : device.name;
    return device.state == sdk::DeviceState::kOff ? "off" : device.message;
  };
  if (describe(status) != describe(shown)) log(what, describe(status));
  shown = std::move(status);
}

std::string why_disconnected(const sdk::Disconnected& event) {
  const std::string operators_words =
      event.message.substr(std::min(event.message.find(':'), event.message.size()));
  if (event.reason == sdk::DisconnectReason::kKicked) return "you were kicked" + operators_words;
  if (event.reason == sdk::DisconnectReason::kBanned) return "you are banned" + operators_words;
  return event.message;
}

}  // namespace

const std::string& name_of(const sdk::Talker& talker) {
  return plain_text(talker.callsign).find_first_not_of(' ') == std::string::npos ? talker.player
                                                                                 : talker.callsign;
}

sdk::Result<std::unique_ptr<DesktopRadio>> DesktopRadio::create(const sdk::Settings& settings) {
  auto client = sdk::Client::create({.settings = settings});
  if (!client.ok()) return client.error();
  std::unique_ptr<DesktopRadio> radio(new DesktopRadio(*std::move(client)));
  auto devices = sdk::Devices::open(*radio->client);
  if (!devices.ok()) return devices.error();
  radio->devices_ = *std::move(devices);
  return radio;
}

void DesktopRadio::update(Clock::time_point now) {
  now_ = now;
  while (const auto event = client->poll_event()) std::visit([this](const auto& each) { on(each); }, *event);
  hud = client->hud();
  note_device("microphone", input, devices_->input());
  note_device("output", output, devices_->output());

  if (hud.refusal) refused_until_ = now + 3s;
  if (now >= refused_until_) refused.reset();
  if (now >= next_measure_ && in_room_) {
    round_trip = std::chrono::ceil<std::chrono::milliseconds>(client->stats().round_trip);
    next_measure_ = now + 5s;
  }
}

void DesktopRadio::join(std::string_view token) {
  const sdk::Status joined = client->join(token);
  join_error = joined.ok() ? "" : joined.error().message;
  if (!joined.ok()) log("token", join_error);
}

void DesktopRadio::change(const sdk::Settings& next) {
  if (const sdk::Status changed = client->set_settings(next); changed.ok()) {
    settings = next;
  } else {
    log("settings", changed.error().message);
  }
}

void DesktopRadio::cycle_net() {
  client->cycle_net();
  if (client->hud().selected_net != hud.selected_net) beep(1320, 35ms);
}

void DesktopRadio::set_mic_test(bool on) {
  if (on == mic_test_) return;
  mic_test_ = on;
  client->set_mic_test(on);
}

std::string DesktopRadio::net_name(const std::string& id) const {
  const auto found = std::ranges::find(nets, id, &sdk::Net::id);
  return found != nets.end() ? found->name : id;
}

void DesktopRadio::on(const sdk::Connected& event) {
  in_room_ = true;
  relay = event.relay;
  next_measure_ = now_;
  log("connected", relay);
}

void DesktopRadio::on(const sdk::Reconnecting& /*event*/) { log("reconnecting", relay); }

void DesktopRadio::on(const sdk::Disconnected& event) {
  in_room_ = false;
  nets.clear();
  if (event.reason != sdk::DisconnectReason::kLeft) join_error = why_disconnected(event);
  log("disconnected", to_string(event.reason));
}

void DesktopRadio::on(const sdk::NetsChanged& /*event*/) { nets = client->nets(); }

void DesktopRadio::on(const sdk::TransmissionStarted& event) {
  calls.push_front({event.talker, net_name(event.talker.net), std::chrono::system_clock::now()});
  if (calls.size() > kMostCalls) calls.pop_back();
}

void DesktopRadio::on(const sdk::TransmissionEnded& event) {
  for (HeardCall& call : calls) {
    if (call.talker.transmission == event.talker.transmission) call.ended = now_;
  }
}

void DesktopRadio::on(const sdk::Granted& /*event*/) { refused.reset(); }

void DesktopRadio::on(const sdk::Refused& event) {
  refused = event;
  refused_until_ = now_ + 3s;
  beep(330, 160ms);
  log("refused", to_string(event.reason));
}

void DesktopRadio::beep(float hz, std::chrono::milliseconds length) {
  if (const auto tone = sdk::Sound::tone(hz, length); tone.ok())
    (void)client->play(*tone, {.layer = sdk::Layer::kUi, .gain = 0.3F});
}

}  // namespace wilco::radio
