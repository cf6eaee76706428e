#include "wilco/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <thread>

#include "clients/sdk/devices/port.h"

namespace wilco::devices {
namespace {

using namespace std::chrono_literals;

// SDL's own events about devices belong to the game's queue, so the monitor looks for itself.
constexpr auto kRound = 100ms;
constexpr auto kRestartEvery = 2s;

auto claims_of(const sdk::Client& client, const sdk::DeviceOptions& options) {
  decltype(Driver::claims) claims;
  if (options.input) claims.emplace(&client, Direction::kInput);
  if (options.output) claims.emplace(&client, Direction::kOutput);
  return claims;
}

class DeviceMonitor final : public sdk::Devices {
 public:
  DeviceMonitor(std::shared_ptr<Driver> driver, sdk::Client& client, const sdk::DeviceOptions& options)
      : driver_(std::move(driver)),
        client_(client),
        options_(options),
        input_(*driver_, client, Direction::kInput, options),
        output_(*driver_, client, Direction::kOutput, options),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  sdk::DeviceStatus input() const override {
    const std::scoped_lock lock(mutex_);
    return input_status_;
  }

  sdk::DeviceStatus output() const override {
    const std::scoped_lock lock(mutex_);
    return output_status_;
  }

 private:
  void run(const std::stop_token& stop) {
    std::condition_variable_any never;
    while (!stop.stop_requested()) {
      update_ports(Clock::now());
      play_to_nobody(Clock::now());
      std::unique_lock lock(mutex_);
      never.wait_for(lock, stop, kRound, [] { return false; });
    }
    const std::scoped_lock lock(driver_->mutex);
    input_.close();
    output_.close();
    for (const auto& claim : claims_of(client_, options_)) driver_->claims.erase(claim);
  }

  void update_ports(Clock::time_point now) {
    const bool wants_input =
        options_.input && *client_.get("enabled") == "true" && *client_.get("transmit") == "true";
    const std::scoped_lock driver_lock(driver_->mutex);
    const bool lost_input = input_.close_if_lost();
    const bool lost_output = output_.close_if_lost();
    if (lost_input || lost_output || ((wants_input || options_.output) && now >= restart_at_)) {
      driver_->restart();
      restart_at_ = now + kRestartEvery;
    }
    sdk::DeviceStatus output = output_.update(options_.output, *client_.get("output_device"), now);
    sdk::DeviceStatus input = input_.update(wants_input, *client_.get("input_device"), now);
    const std::scoped_lock lock(mutex_);
    input_status_ = std::move(input);
    output_status_ = std::move(output);
  }

  // Without an output the mix still moves on, or one-shots would pile up and all play when it came back.
  void play_to_nobody(Clock::time_point now) {
    const bool nobody = options_.output && !output_.is_open();
    if (!nobody || !client_.set_output_format({}).ok()) {
      played_until_ = now;
      return;
    }
    std::array<float, sdk::kSampleRate / 100> block{};
    for (played_until_ = std::max(played_until_, now - 1s); played_until_ < now; played_until_ += 10ms)
      client_.pull(block, options_.talkers);
  }

  std::shared_ptr<Driver> driver_;
  sdk::Client& client_;
  sdk::DeviceOptions options_;
  Port input_;
  Port output_;
  Clock::time_point restart_at_ = Clock::now() + kRestartEvery;
  Clock::time_point played_until_ = Clock::now();

  mutable std::mutex mutex_;
  sdk::DeviceStatus input_status_;
  sdk::DeviceStatus output_status_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace
}  // namespace wilco::devices

namespace wilco::sdk {

Result<std::unique_ptr<Devices>> Devices::open(Client& client, const DeviceOptions& options) {
  if (const auto ms = options.output_block.count(); ms < 5 || ms > 100) {
    return Error{ErrorCode::kInvalidArgument,
                 fmt::format("output_block must be from 5 to 100 ms, not {}", ms)};
  }
  auto driver = devices::Driver::share();
  if (!driver.ok()) return driver.error();
  const std::scoped_lock lock((*driver)->mutex);
  auto claims = devices::claims_of(client, options);
  if (std::ranges::any_of(claims, [&](const auto& claim) { return (*driver)->claims.contains(claim); }))
    return Error{ErrorCode::kWrongState, "this client's devices are open already; close those first"};
  std::unique_ptr<Devices> monitor = std::make_unique<devices::DeviceMonitor>(*driver, client, options);
  (*driver)->claims.merge(claims);
  return monitor;
}

}  // namespace wilco::sdk
