#include "clients/sdk/api/effect_slot.h"
#include "clients/sdk/api/threaded_host.h"

namespace wilco::sdk {

namespace {

// Slow for a long one, so it is done before the lock is taken.
Speech in_mono(const Speech& speech) { return {speech.net, speech.sound.to_mono(), speech.text}; }

}  // namespace

// Three kinds of thread meet here. The game's take turns under one lock, the worker runs the ClientSession,
// and push() and pull() take no lock at all.
class Client::Impl {
 public:
  explicit Impl(ClientOptions options)
      : audio(options),
        host(options.worker ? std::move(options.worker) : make_worker(), audio.exchange()),
        controller_(host, audio, std::move(options.settings)) {
    controller_.set_microphone_effect(std::bind_front(&EffectSlot::process, &effect));
  }

  // Holds the lock until the end of the caller's expression.
  template <typename Part>
  struct Locked {
    std::scoped_lock<std::mutex> lock;
    Part& part;
    Part* operator->() const { return &part; }
  };
  Locked<Controller> controller() { return {std::scoped_lock(mutex_), controller_}; }
  Locked<AudioPort> scene() { return {std::scoped_lock(mutex_), audio}; }

  AudioPort audio;
  EffectSlot effect;
  ThreadedHost host;

 private:
  std::mutex mutex_;
  Controller controller_;
};

std::string_view noise_filter_name() { return capture::Denoiser::name(); }

Result<std::unique_ptr<Client>> Client::create(ClientOptions options) {
  WILCO_TRY(check_options(options));
  return std::unique_ptr<Client>(new Client(std::make_unique<Impl>(std::move(options))));
}

Client::Client(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Client::~Client() = default;

Status Client::join(std::string_view token) { return impl_->controller()->join(token); }
void Client::leave() { impl_->controller()->leave(); }

std::optional<Event> Client::poll_event() { return impl_->host.take_event({}); }
std::optional<Event> Client::wait_event(std::chrono::milliseconds timeout) {
  return impl_->host.take_event(timeout);
}
Hud Client::hud() const { return impl_->controller()->hud(); }
std::vector<Net> Client::nets() const { return impl_->controller()->nets(); }
Stats Client::stats() const { return impl_->controller()->stats(); }

Settings Client::settings() const { return impl_->controller()->settings(); }
Result<std::string> Client::get(std::string_view key) const {
  return impl_->controller()->settings().get(key);
}
Status Client::set_settings(const Settings& settings) { return impl_->controller()->set_settings(settings); }
Status Client::set(std::string_view key, std::string_view value) {
  return impl_->controller()->set(key, value);
}

void Client::push(std::span<const float> pcm) noexcept { impl_->audio.push(pcm); }
void Client::push(std::span<const std::int16_t> pcm) noexcept { impl_->audio.push(pcm); }
void Client::push_echo_reference(std::span<const float> pcm) noexcept {
  impl_->audio.push_echo_reference(pcm);
}
void Client::push_echo_reference(std::span<const std::int16_t> pcm) noexcept {
  impl_->audio.push_echo_reference(pcm);
}
// Every platform serves this clock without entering the kernel.
void Client::pull(std::span<float> pcm, TalkerSink* talkers) noexcept {
  impl_->audio.pull(pcm, talkers, loop::now());
}
void Client::pull(std::span<std::int16_t> pcm, TalkerSink* talkers) noexcept {
  impl_->audio.pull(pcm, talkers, loop::now());
}
Status Client::set_input_format(Format format) { return impl_->scene()->set_input_format(format); }
Status Client::set_output_format(Format format) { return impl_->scene()->set_output_format(format); }
Format Client::input_format() const noexcept { return impl_->audio.input_format(); }
Format Client::output_format() const noexcept { return impl_->audio.output_format(); }

void Client::set_key(Key key, bool down) { impl_->controller()->set_key(key, down); }
void Client::release_keys() { impl_->controller()->release_keys(); }
Status Client::select_net(std::string_view net) { return impl_->controller()->select_net(net); }
void Client::cycle_net() { impl_->controller()->cycle_net(); }
void Client::set_mic_test(bool on) { impl_->controller()->set_mic_test(on); }
void Client::set_microphone_effect(std::shared_ptr<MicrophoneEffect> effect) { impl_->effect.swap(effect); }

Result<SpeechId> Client::say(const Speech& speech, std::chrono::milliseconds patience) {
  const Speech mono = in_mono(speech);
  return impl_->controller()->say(mono, patience);
}
Result<SpeechId> Client::play_on_net(const Speech& speech, const LocalTalker& talker) {
  const Speech mono = in_mono(speech);
  return impl_->controller()->play_on_net(mono, talker);
}
void Client::cancel(SpeechId speech) { impl_->controller()->cancel(speech); }

Status Client::set_blocked_players(std::vector<std::string> players) {
  return impl_->controller()->set_blocked_players(std::move(players));
}
Status Client::set_nets_off(const std::vector<std::string>& nets) {
  return impl_->controller()->set_nets_off(nets);
}
Status Client::set_talker_signal(std::string_view player, TalkerSignal signal) {
  return impl_->controller()->set_talker_signal(player, signal);
}

Status Client::set_listener(const Listener& listener) { return impl_->scene()->set_listener(listener); }
Result<SoundId> Client::play(const Sound& sound, const PlayOptions& options) {
  return impl_->controller()->play(sound, options, loop::now());
}
Result<SoundId> Client::play(std::shared_ptr<Source> source, const PlayOptions& options) {
  return impl_->controller()->play(std::move(source), options, loop::now());
}
Status Client::set_position(SoundId sound, Vec3 position) {
  return impl_->scene()->set_position(sound, position);
}
Status Client::set_gain(SoundId sound, float gain) { return impl_->scene()->set_gain(sound, gain); }
void Client::stop(SoundId sound) { impl_->scene()->stop(sound); }
float Client::music_gain() const noexcept { return impl_->audio.music_gain(); }

}  // namespace wilco::sdk
