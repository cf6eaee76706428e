#include "clients/sdk/devices/driver.h"

#include <SDL.h>

#include <algorithm>

#include "clients/sdk/devices/pulse_probe.h"
#include "libs/model/text.h"

namespace wilco::devices {
namespace {

// SDL lists its drivers best first.
int rank_of_current_driver() {
  int rank = 0;
  while (rank < SDL_GetNumAudioDrivers() &&
         std::string_view(SDL_GetAudioDriver(rank)) != SDL_GetCurrentAudioDriver())
    ++rank;
  return rank;
}

}  // namespace

sdk::Result<std::shared_ptr<Driver>> Driver::share() {
  static std::mutex sharing;
  static std::weak_ptr<Driver> shared;
  const std::scoped_lock lock(sharing);
  if (auto driver = shared.lock()) return driver;

  // SDL's audio needs its events, which would otherwise swallow Ctrl+C in a program that never reads them.
  if (SDL_WasInit(SDL_INIT_EVENTS) == 0)
    SDL_SetHintWithPriority(SDL_HINT_NO_SIGNAL_HANDLERS, "1", SDL_HINT_DEFAULT);
  if (SDL_InitSubSystem(SDL_INIT_EVENTS) != 0)
    return sdk::Error{sdk::ErrorCode::kIo, "SDL cannot start: " + model::printable(SDL_GetError())};
  // The last one must not stop SDL while another thread starts it.
  std::shared_ptr<Driver> driver(new Driver, [](const Driver* unused) {
    const std::scoped_lock ending(sharing);
    delete unused;
  });
  shared = driver;
  return driver;
}

Driver::~Driver() {
  if (running_) SDL_QuitSubSystem(SDL_INIT_AUDIO);
  SDL_QuitSubSystem(SDL_INIT_EVENTS);
}

void Driver::restart() {
  if (open_streams > 0) return;
  if (running_) SDL_QuitSubSystem(SDL_INIT_AUDIO);
  if (SDL_WasInit(SDL_INIT_AUDIO) == 0 && pulse_would_crash_sdl()) {
    running_ = false;
    error_ = "the sound server has no output device, not even a dummy";
    return;
  }
  running_ = SDL_InitSubSystem(SDL_INIT_AUDIO) == 0;
  error_ = running_ ? "" : model::printable(SDL_GetError());
  if (!running_) return;
  best_rank_ = std::min(best_rank_, rank_of_current_driver());
  if (rank_of_current_driver() == best_rank_) return;
  // While the server restarts SDL would settle for the bare sound card, and keep it from the server.
  SDL_QuitSubSystem(SDL_INIT_AUDIO);
  running_ = false;
  error_ = "the sound server is away";
}

std::vector<std::string> Driver::list(Direction direction) const {
  const int capture = direction == Direction::kInput ? 1 : 0;
  const int count = running_ ? SDL_GetNumAudioDevices(capture) : 0;
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) {
    const char* name = SDL_GetAudioDeviceName(i, capture);
    if (name != nullptr && model::is_utf8(name)) names.emplace_back(name);
  }
  return names;
}

bool Driver::default_input_may_be_speakers() const {
  return running_ && std::string_view(SDL_GetCurrentAudioDriver()) == "pulseaudio";
}

}  // namespace wilco::devices
