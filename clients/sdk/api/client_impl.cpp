#include "clients/sdk/api/client_impl.h"

#include "clients/sdk/api/checks.h"

namespace wilco::sdk {
namespace {

constexpr std::size_t kMostSpeeches = 256;

}  // namespace

Client::Impl::Impl(ClientOptions options)
    : intake(std::in_place, exchange, options.input),
      renderer(exchange, sounds, options.output, options.max_talkers),
      input_format(AlignedFormat{options.input}),
      output_format(AlignedFormat{options.output}),
      axes(options.axes),
      worker_(options.worker ? std::move(options.worker) : make_worker()) {
  worker_->run([this] { session_ = std::make_unique<Session>(worker_->loop(), exchange, board); });
  settings = std::move(options.settings);
  apply_all_settings();
}

Client::Impl::~Impl() {
  worker_->run([this] { session_.reset(); });
}

void Client::Impl::post(std::function<void(Session&)> task) {
  worker_->post([this, task = std::move(task)] {
    task(*session_);
    session_->service();
  });
}

void Client::Impl::apply_settings(std::function<void(Settings&)> change) {
  scene.mix.volume = settings.volume;
  scene.mix.ducking = settings.ducking;
  scene.mix.mono = settings.mono;
  scene.depth = {settings.jitter_frames, settings.jitter_adaptive};
  scene.layers = settings.layers;
  exchange.scene.set(scene);
  exchange.capturing = settings.enabled && settings.transmit;
  sounds.set_layers(settings.layers);
  post([change = std::move(change)](Session& session) { session.change_settings(change); });
}

void Client::Impl::apply_all_settings() {
  apply_settings([copy = settings](Settings& workers) mutable { workers = std::move(copy); });
}

void Client::Impl::move_hands(const Hands& next) {
  if (next == hands) return;
  hands = next;
  const dsp::Samples position = exchange.capture_position();
  post([next, position](Session& session) { session.set_hands(next, position); });
}

void Client::Impl::change_room(std::optional<wire::Token> token) {
  ++visit_;
  joined_ = token.has_value();
  hands.chosen_net.clear();
  post([token = std::move(token)](Session& session) { session.change_room(token); });
}

Board::State Client::Impl::news() {
  Board::State state = board.with([](const Board::State& current) { return current; });
  if (state.visit == visit_) return state;
  return {.connection = joined_ ? VoiceState::kConnecting : VoiceState::kNotJoined};
}

Result<capture::Speech> Client::Impl::accept(const Speech& speech, const Sound& mono, Duration patience) {
  if (!speech.net.empty()) WILCO_TRY(check_id("the net", speech.net));
  WILCO_TRY(check_text("the text", speech.text, model::kMaxSubtitleBytes));
  const bool has_room = board.with([](Board::State& state) {
    if (state.speeches >= kMostSpeeches) return false;
    ++state.speeches;
    return true;
  });
  if (!has_room) {
    return Error{ErrorCode::kLimitReached, "at most 256 speeches can be waiting"};
  }
  const auto sound = std::make_shared<const Sound>(mono);
  return capture::Speech{
      .id = ++speeches_, .pcm = sound->samples(), .owner = sound, .text = speech.text, .patience = patience};
}

}  // namespace wilco::sdk
