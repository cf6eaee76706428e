#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <thread>

#include "tests/signals/signals.h"
#include "wilco/wilco.h"

#define ASSERT_OK(call) ASSERT_EQ(call, WILCO_OK) << wilco_last_error()
#define EXPECT_FAILS(call, code, words) \
  EXPECT_EQ(call, code);                \
  EXPECT_THAT(wilco_last_error(), ::testing::HasSubstr(words))

namespace wilco::testing {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <typename T>
std::shared_ptr<const T> own(const T* copy) {
  if (copy == nullptr) throw std::runtime_error(wilco_last_error());
  return {copy, wilco_free};
}

template <typename T>
Owned<T> make(void (*destroy)(T*), auto create, auto... arguments) {
  T* handle = nullptr;
  if (create(arguments..., &handle) != WILCO_OK) throw std::runtime_error(wilco_last_error());
  return {handle, destroy};
}

inline Owned<wilco_sound> tone(float hz, int ms) {
  return make(wilco_sound_destroy, wilco_sound_tone, hz, ms);
}

// A client of the C API, with what it has heard and been told.
struct CPlayer {
  CPlayer(const CPlayer&) = delete;
  CPlayer& operator=(const CPlayer&) = delete;
  explicit CPlayer(wilco_worker* worker = nullptr) {
    const auto settings = make(wilco_settings_destroy, wilco_settings_create, nullptr);
    for (const char* key : {"noise_filter", "auto_gain", "jitter_adaptive", "radio_effect"}) {
      wilco_settings_set(settings.get(), key, "off");
    }
    wilco_settings_set(settings.get(), "jitter_frames", "12");
    wilco_client_options options;
    wilco_client_options_init(&options);
    options.settings = settings.get();
    options.worker = worker;
    client = make(wilco_client_destroy, wilco_client_create, &options);
  }

  operator wilco_client*() const { return client.get(); }

  // Runs it in real time: `step` is 10 ms of its sound card.
  void until(const std::function<bool()>& done) {
    auto due = std::chrono::steady_clock::now();
    for (int steps = 0; !done(); ++steps) {
      if (steps == 3000) throw std::runtime_error("waited 30 s in vain");
      std::this_thread::sleep_until(due += std::chrono::milliseconds(10));
      step();
      while (const wilco_event* event = wilco_client_poll_event(*this)) events.push_back(own(event));
    }
  }

  // The first such event that has not been asked for yet.
  std::shared_ptr<const wilco_event> next(wilco_event_type type) {
    const auto find = [&] { return std::ranges::find_if(events, [&](auto& e) { return e->type == type; }); };
    until([&] { return find() != events.end(); });
    auto event = *find();
    events.erase(find());
    return event;
  }

  void pull() {
    heard.resize(heard.size() + 960);
    wilco_client_pull(*this, &heard[heard.size() - 960], 960);
  }
  int ms_of(double hz, int side = 0) const { return tone_ms(channel(heard, side), hz, 0.02F); }

  Owned<wilco_client> client{nullptr, wilco_client_destroy};
  std::function<void()> step = [this] { pull(); };
  Pcm heard;
  std::vector<std::shared_ptr<const wilco_event>> events;
};

}  // namespace wilco::testing
