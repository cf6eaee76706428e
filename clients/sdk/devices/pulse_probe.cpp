#include "clients/sdk/devices/pulse_probe.h"

#if __has_include(<pulse/pulseaudio.h>)

#include <dlfcn.h>
#include <pulse/pulseaudio.h>

#include <chrono>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>

// Loaded by name, as SDL may do, so that a machine without PulseAudio needs no libpulse.
#define WILCO_PULSE(function) reinterpret_cast<decltype(&(function))>(dlsym(pulse_library(), #function))

namespace wilco::devices {
namespace {

constexpr std::chrono::seconds kPulsePatience{2};
constexpr int kPulsePollMicroseconds = 50'000;

void* pulse_library() {
  static void* const kLibrary = dlopen("libpulse.so.0", RTLD_LAZY);
  return kLibrary;
}

bool sdl_may_use_pulse() {
  const char* chosen = std::getenv("SDL_AUDIODRIVER");
  const std::string_view drivers = chosen != nullptr ? chosen : "";
  return (drivers.empty() || drivers.contains("pulse")) && pulse_library() != nullptr;
}

bool program_has_guard() {
  const void* called = dlsym(RTLD_DEFAULT, "pa_context_get_server_info");
  return called != nullptr && called != dlsym(pulse_library(), "pa_context_get_server_info");
}

void note_missing_names(pa_context* /*context*/, const pa_server_info* info, void* missing) {
  *static_cast<std::optional<bool>*>(missing) =
      info != nullptr && (info->default_sink_name == nullptr || info->default_source_name == nullptr);
}

}  // namespace

bool pulse_would_crash_sdl() {
  if (!sdl_may_use_pulse() || program_has_guard()) return false;
  const std::unique_ptr<pa_mainloop, void (*)(pa_mainloop*)> loop(WILCO_PULSE(pa_mainloop_new)(),
                                                                  WILCO_PULSE(pa_mainloop_free));
  if (!loop) return false;
  const std::unique_ptr<pa_context, void (*)(pa_context*)> context(
      WILCO_PULSE(pa_context_new)(WILCO_PULSE(pa_mainloop_get_api)(loop.get()), "Wilco"),
      WILCO_PULSE(pa_context_unref));
  if (!context ||
      WILCO_PULSE(pa_context_connect)(context.get(), nullptr, PA_CONTEXT_NOAUTOSPAWN, nullptr) < 0)
    return false;

  std::optional<bool> missing;
  pa_operation* query = nullptr;
  for (const auto end = std::chrono::steady_clock::now() + kPulsePatience;
       !missing && std::chrono::steady_clock::now() < end;) {
    const pa_context_state_t state = WILCO_PULSE(pa_context_get_state)(context.get());
    if (!PA_CONTEXT_IS_GOOD(state)) break;
    if (state == PA_CONTEXT_READY && query == nullptr)
      query = WILCO_PULSE(pa_context_get_server_info)(context.get(), note_missing_names, &missing);
    if (WILCO_PULSE(pa_mainloop_prepare)(loop.get(), kPulsePollMicroseconds) < 0 ||
        WILCO_PULSE(pa_mainloop_poll)(loop.get()) < 0 || WILCO_PULSE(pa_mainloop_dispatch)(loop.get()) < 0) {
      break;
    }
  }
  WILCO_PULSE(pa_context_disconnect)(context.get());
  if (query != nullptr) WILCO_PULSE(pa_operation_unref)(query);
  return missing.value_or(false);
}

}  // namespace wilco::devices

#undef WILCO_PULSE

#else

bool wilco::devices::pulse_would_crash_sdl() { return false; }

#endif
