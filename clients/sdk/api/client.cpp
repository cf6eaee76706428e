// Client: its life, its room, its settings and what it reports.

#include "clients/sdk/api/checks.h"
#include "clients/sdk/api/client_impl.h"
#include "clients/sdk/api/net_choice.h"

namespace wilco::sdk {
namespace {

static_assert(static_cast<int>(NetKind::kPrivate) == static_cast<int>(model::NetKind::kPrivate));

std::string why_off(VoiceState state) {
  switch (state) {
    case VoiceState::kDisabled:
      return "voice is switched off in the settings";
    case VoiceState::kNotJoined:
      return "not in a room";
    case VoiceState::kConnecting:
      return "connecting";
    case VoiceState::kReconnecting:
      return "the relay is not answering; reconnecting";
    case VoiceState::kOffOnServer:
      return "voice is switched off on the server";
    default:
      return "";
  }
}

}  // namespace

std::string_view noise_filter_name() { return capture::Denoiser::name(); }

Result<std::unique_ptr<Client>> Client::create(ClientOptions options) {
  WILCO_TRY(options.settings.validate());
  WILCO_TRY(check_format("input", options.input));
  WILCO_TRY(check_format("output", options.output));
  WILCO_TRY(check_range("max_talkers", options.max_talkers, 1, link::kMaxStreams));
  std::unique_ptr<Client> client(new Client(std::make_unique<Impl>(std::move(options))));
  WILCO_TRY(client->set_listener({}));
  return client;
}

Client::Client(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Client::~Client() = default;

Status Client::join(std::string_view token) {
  auto parsed = wire::parse_token(token);
  if (!parsed.ok()) return bad_argument(parsed.error().message);
  const std::scoped_lock lock(impl_->mutex);
  impl_->change_room(*std::move(parsed));
  return {};
}

void Client::leave() {
  const std::scoped_lock lock(impl_->mutex);
  impl_->change_room(std::nullopt);
}

std::optional<Event> Client::poll_event() { return impl_->board.take({}); }
std::optional<Event> Client::wait_event(std::chrono::milliseconds timeout) {
  return impl_->board.take(timeout);
}

Hud Client::hud() const {
  const std::scoped_lock lock(impl_->mutex);
  Board::State news = impl_->news();
  const wire::Briefing& briefing = *news.briefing;
  const Settings& settings = impl_->settings;
  Hud hud{.state = news.connection,
          .selected_net = selected_net(briefing.nets, impl_->hands.chosen_net),
          .secondary_net = secondary_net(briefing.nets, settings.secondary_net),
          .transmitting_on = std::move(news.transmitting_on),
          .refusal = news.refusal,
          .muted = briefing.muted,
          .on_air = std::move(news.on_air),
          .player = briefing.player,
          .callsign = briefing.callsign};
  if (hud.state == VoiceState::kOn && !briefing.voice_enabled) hud.state = VoiceState::kOffOnServer;
  if (!settings.enabled) hud.state = VoiceState::kDisabled;
  hud.message = hud.state == VoiceState::kDisconnected ? news.message : why_off(hud.state);
  const wire::NetInfo* net = find_net(briefing.nets, hud.selected_net);
  hud.selected_net_name = net != nullptr ? net->name : hud.selected_net;
  if (impl_->exchange.capturing)
    hud.mic_level = std::min(1.0F, impl_->exchange.mic_level * settings.mic_gain);
  return hud;
}

std::vector<Net> Client::nets() const {
  const std::scoped_lock lock(impl_->mutex);
  const auto briefing = impl_->news().briefing;
  std::vector<Net> nets;
  nets.reserve(briefing->nets.size());
  for (const wire::NetInfo& net : briefing->nets) {
    nets.push_back({net.id, net.name, static_cast<NetKind>(net.kind), net.is_default, net.can_transmit,
                    net.positional, net.range_m});
  }
  return nets;
}

Stats Client::stats() const {
  using Fate = playout::Witness::Fate;
  const auto count = [&](Fate fate) {
    return impl_->exchange.fates.at(static_cast<std::size_t>(fate)).load();
  };
  Stats stats = impl_->board.with([](const Board::State& state) { return state.stats; });
  stats.frames_recovered = count(Fate::kRecovered);
  stats.frames_concealed = count(Fate::kConcealed) + stats.frames_recovered;
  stats.frames_dropped = count(Fate::kDropped);
  stats.limiter_gain = impl_->exchange.limiter_gain;
  return stats;
}

Settings Client::settings() const {
  const std::scoped_lock lock(impl_->mutex);
  return impl_->settings;
}

Status Client::set_settings(const Settings& settings) {
  WILCO_TRY(settings.validate());
  const std::scoped_lock lock(impl_->mutex);
  impl_->settings = settings;
  impl_->apply_all_settings();
  return {};
}

Status Client::set(std::string_view key, std::string_view value) {
  const std::scoped_lock lock(impl_->mutex);
  WILCO_TRY(impl_->settings.set(key, value));
  impl_->apply_settings([key = std::string(key), value = std::string(value)](Settings& workers) {
    std::ignore = workers.set(key, value);
  });
  return {};
}

Result<std::string> Client::get(std::string_view key) const {
  const std::scoped_lock lock(impl_->mutex);
  return impl_->settings.get(key);
}

}  // namespace wilco::sdk
