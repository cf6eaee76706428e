// On SDL's disk driver, whose microphone and speakers are files. Hot-plugging is tested end to end.

#include "wilco/devices.h"

#include <SDL.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace wilco::sdk {
namespace {

using namespace std::chrono_literals;
using ::testing::ContainsRegex;
using enum DeviceState;

bool soon(auto condition) {
  for (const auto end = std::chrono::steady_clock::now() + 30s; !condition();
       std::this_thread::sleep_for(5ms)) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

struct CountingSource : Source {
  void set_active(bool /*active*/) override {}
  void read(std::span<float> left, std::span<float> /*right*/) noexcept override { samples += left.size(); }

  std::atomic<std::size_t> samples = 0;
};

struct DiskDevices : ::testing::Test {
  DiskDevices() {
    std::filesystem::create_directories(folder);
    setenv("SDL_AUDIODRIVER", "disk", 1);
    setenv("SDL_DISKAUDIOFILEIN", (folder / "microphone").c_str(), 1);
    setenv("SDL_DISKAUDIOFILE", (folder / "speakers").c_str(), 1);
  }
  ~DiskDevices() override { std::filesystem::remove_all(folder); }

  void allow_microphone() const {
    const std::vector<float> minute(2 * 60 * kSampleRate, 0.25F);
    std::ofstream(folder / "new", std::ios::binary)
        .write(reinterpret_cast<const char*>(minute.data()), std::ssize(minute) * 4);
    rename(folder / "new", folder / "microphone");
  }

  const std::filesystem::path folder = ::testing::TempDir() + "wilco-devices-" + std::to_string(getpid());
  const std::unique_ptr<Client> client = *Client::create();
};

TEST_F(DiskDevices, AMicrophoneThatRefusesIsTriedAgain) {
  const auto devices = *Devices::open(*client);
  ASSERT_TRUE(soon([&] { return devices->input().state == kUnavailable; }));
  EXPECT_THAT(devices->input().message, ContainsRegex("^no microphone will open \\(.+\\); listening only$"));
  EXPECT_EQ(devices->output().state, kOpen);

  allow_microphone();
  EXPECT_TRUE(soon([&] { return devices->input().state == kOpen && client->hud().mic_level > 0.2; }));
}

TEST_F(DiskDevices, TheMicrophoneFollowsTheSettings) {
  allow_microphone();
  const auto devices = *Devices::open(*client);
  ASSERT_TRUE(soon([&] { return devices->input().state == kOpen; }));
  for (const char* key : {"enabled", "transmit"}) {
    ASSERT_TRUE(client->set(key, "false").ok());
    EXPECT_TRUE(soon([&] { return devices->input().state == kOff; }));
    EXPECT_EQ(devices->output().state, kOpen);
    ASSERT_TRUE(client->set(key, "true").ok());
    EXPECT_TRUE(soon([&] { return devices->input().state == kOpen; }));
  }
  const std::string name = devices->input().available.at(0);
  ASSERT_TRUE(client->set("input_device", name + " (2)").ok());
  EXPECT_TRUE(soon([&] { return devices->input().name == name; }));
  ASSERT_TRUE(client->set("input_device", name + " (rear)").ok());
  EXPECT_TRUE(soon([&] { return devices->input().state == kFallback; }));
}

TEST_F(DiskDevices, WithNoOutputSoundsRunTheirCourse) {
  setenv("SDL_AUDIODRIVER", "none", 1);
  const auto source = std::make_shared<CountingSource>();
  ASSERT_TRUE(client->play(source).ok());
  const auto devices = *Devices::open(*client);
  EXPECT_TRUE(soon([&] { return source->samples > kSampleRate / 4; }));
  EXPECT_EQ(devices->output().state, kUnavailable);
}

TEST_F(DiskDevices, ADirectionCanBeLeftToTheGame) {
  allow_microphone();
  const auto source = std::make_shared<CountingSource>();
  ASSERT_TRUE(client->play(source).ok());
  auto devices = *Devices::open(*client, {.output = false});
  ASSERT_TRUE(soon([&] { return client->hud().mic_level > 0.2 && devices->output().state == kOff; }));
  EXPECT_EQ(Devices::open(*client).error().code, ErrorCode::kWrongState);
  devices.reset();
  EXPECT_EQ(source->samples, 0U);
  EXPECT_TRUE(Devices::open(*client).ok());
  EXPECT_EQ(Devices::open(*client, {.output_block = 1s}).error().message,
            "output_block must be from 5 to 100 ms, not 1000");
}

TEST_F(DiskDevices, SignalsAndTheGamesOwnAudioAreLeftAlone) {
  auto devices = *Devices::open(*client, {.input = false});
  struct sigaction interrupt{};
  sigaction(SIGTERM, nullptr, &interrupt);
  EXPECT_EQ(interrupt.sa_handler, SIG_DFL);

  ASSERT_TRUE(soon([&] { return devices->output().state == kOpen; }));
  ASSERT_EQ(SDL_InitSubSystem(SDL_INIT_AUDIO), 0);
  const SDL_AudioSpec format{.freq = kSampleRate, .format = AUDIO_F32SYS, .channels = 2, .samples = 512};
  const SDL_AudioDeviceID own = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
  devices.reset();
  EXPECT_EQ(SDL_GetAudioDeviceStatus(own), SDL_AUDIO_PAUSED);
  SDL_Quit();
}

}  // namespace
}  // namespace wilco::sdk
