// SDL2 (2.26 and 2.32 alike) crashes when PulseAudio has no output at all, not even its usual dummy: it
// copies the default device's name, which is then null. SDL's call comes here instead, and gets an empty
// name. Only a program can stand in for a library's function like this, so wilco::devices cannot do it for
// games.

#if __has_include(<pulse/introspect.h>)

#include <dlfcn.h>
#include <pulse/introspect.h>

#include <memory>

namespace {

struct ServerQuery {
  pa_server_info_cb_t callback;
  void* user;
};

void answer_with_names(pa_context* context, const pa_server_info* info, void* user) {
  const std::unique_ptr<ServerQuery> query(static_cast<ServerQuery*>(user));
  pa_server_info named = info != nullptr ? *info : pa_server_info{};
  if (named.default_sink_name == nullptr) named.default_sink_name = "";
  if (named.default_source_name == nullptr) named.default_source_name = "";
  query->callback(context, &named, query->user);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] pa_operation* pa_context_get_server_info(pa_context* c,
                                                                                   pa_server_info_cb_t cb,
                                                                                   void* userdata) {
  const auto real = reinterpret_cast<decltype(&pa_context_get_server_info)>(dlsym(RTLD_NEXT, __func__));
  return real(c, answer_with_names, new ServerQuery{cb, userdata});
}

#endif
