// Client: keys, speech, and whom to hear.

#include <fmt/format.h>

#include "clients/sdk/api/checks.h"
#include "clients/sdk/api/client_impl.h"
#include "clients/sdk/api/net_choice.h"

namespace wilco::sdk {
namespace {

Status check_id_list(std::string_view what, const std::vector<std::string>& ids, std::size_t most) {
  if (ids.size() > most) {
    return Error{ErrorCode::kLimitReached, fmt::format("at most {} {}s, not {}", most, what, ids.size())};
  }
  for (const std::string& id : ids) WILCO_TRY(check_id(fmt::format("a {}", what), id));
  return {};
}

}  // namespace

void Client::set_key(Key key, bool down) {
  const std::scoped_lock lock(impl_->mutex);
  Hands hands = impl_->hands;
  (key == Key::kPrimary ? hands.primary : hands.secondary) = down;
  impl_->move_hands(hands);
}

void Client::release_keys() {
  const std::scoped_lock lock(impl_->mutex);
  impl_->move_hands({.chosen_net = impl_->hands.chosen_net});
}

Status Client::select_net(std::string_view net) {
  if (!net.empty()) WILCO_TRY(check_id("the net", net));
  const std::scoped_lock lock(impl_->mutex);
  impl_->move_hands({impl_->hands.primary, impl_->hands.secondary, std::string(net)});
  return {};
}

void Client::cycle_net() {
  const std::scoped_lock lock(impl_->mutex);
  Hands hands = impl_->hands;
  hands.chosen_net = next_net(impl_->news().briefing->nets, hands.chosen_net);
  impl_->move_hands(hands);
}

void Client::set_mic_test(bool on) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->post([on](Session& session) { session.set_mic_test(on); });
}

Result<SpeechId> Client::say(const Speech& speech, std::chrono::milliseconds patience) {
  const Sound mono = speech.sound.to_mono();  // Slow for a long one, so not under the lock.
  const std::scoped_lock lock(impl_->mutex);
  if (!impl_->settings.enabled || !impl_->settings.transmit) {
    const char* key = impl_->settings.enabled ? "transmit" : "enabled";
    return Error{ErrorCode::kWrongState,
                 fmt::format("nothing can be said while the setting {} is false", key)};
  }
  const VoiceState state = impl_->news().connection;
  if (state == VoiceState::kNotJoined || state == VoiceState::kDisconnected) {
    return Error{ErrorCode::kWrongState, "nothing can be said outside a room"};
  }
  const auto accepted =
      impl_->accept(speech, mono, std::clamp<std::chrono::milliseconds>(patience, {}, std::chrono::years(1)));
  if (!accepted.ok()) return accepted.error();
  impl_->post([queued = *accepted, net = speech.net](Session& session) { session.say(queued, net); });
  return SpeechId{accepted->id};
}

Result<SpeechId> Client::play_on_net(const Speech& speech, const LocalTalker& talker) {
  WILCO_TRY(check_id("the callsign", talker.callsign));
  WILCO_TRY(check_finite("the offset", talker.offset.value_or(Vec3{})));
  const Sound mono = speech.sound.to_mono();
  const std::scoped_lock lock(impl_->mutex);
  const auto accepted = impl_->accept(speech, mono, {});
  if (!accepted.ok()) return accepted.error();
  impl_->post([queued = *accepted, net = speech.net, talker](Session& session) {
    session.play_on_net(queued, net, talker);
  });
  return SpeechId{accepted->id};
}

void Client::cancel(SpeechId speech) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->post([speech](Session& session) { session.cancel(speech); });
}

Status Client::set_blocked_players(std::vector<std::string> players) {
  WILCO_TRY(check_id_list("blocked player", players, model::kMaxBlockedPlayers));
  const std::scoped_lock lock(impl_->mutex);
  impl_->post([players = std::move(players)](Session& session) { session.set_blocked_players(players); });
  return {};
}

Status Client::set_nets_off(const std::vector<std::string>& nets) {
  WILCO_TRY(check_id_list("net", nets, model::kMaxNetsOnWire));
  std::vector<model::NetKey> keys(nets.size());
  std::ranges::transform(nets, keys.begin(), model::net_key);
  const std::scoped_lock lock(impl_->mutex);
  impl_->post([keys = std::move(keys)](Session& session) { session.set_nets_off(keys); });
  return {};
}

Status Client::set_talker_signal(std::string_view player, TalkerSignal signal) {
  WILCO_TRY(check_id("the player", player));
  WILCO_TRY(check_range("quality", signal.quality, 0, 1));
  WILCO_TRY(check_range("occlusion", signal.occlusion, 0, 1));
  const std::scoped_lock lock(impl_->mutex);
  impl_->post([id = std::string(player), signal](Session& session) { session.set_signal(id, signal); });
  return {};
}

}  // namespace wilco::sdk
