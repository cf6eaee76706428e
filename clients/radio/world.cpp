#include "clients/radio/world.h"

#include <algorithm>
#include <cmath>

#include "clients/radio/log.h"
#include "clients/radio/sounds.h"

namespace wilco::radio {
namespace {

constexpr std::chrono::seconds kRollEvery{3};

sdk::PlayOptions placed(const Thing& thing) {
  return {.layer = thing.layer,
          .loop = thing.layer != sdk::Layer::kWorld,
          .position = sdk::Vec3{thing.spot.x, 0, thing.spot.z},
          .radius_m = thing.radius_m};
}

void log_failure(const auto& result) {
  if (!result.ok()) log("map", result.error().message);
}

}  // namespace

DemoWorld::DemoWorld(sdk::Client& client, std::shared_ptr<sdk::Station> station)
    : client_(client), station_(std::move(station)), roll_(dice_roll()) {
  place_listener();
  log_failure(client_.play(clock_loop(), placed(kClock)));
  log_failure(station_ ? client_.play(station_, placed(kStation))
                       : client_.play(music_loop(), placed(kStation)));
}

void DemoWorld::update(Clock::time_point now) {
  if (now < next_roll_ || !is_in_earshot(kDice)) return;
  next_roll_ = now + kRollEvery;
  for (int& die : dice_) die = std::uniform_int_distribution(1, 6)(random_);
  log_failure(client_.play(roll_, placed(kDice)));
}

void DemoWorld::move_to(Spot spot) {
  listener_ = {std::clamp(spot.x, -kCorner.x, kCorner.x), std::clamp(spot.z, -kCorner.z, kCorner.z)};
  place_listener();
}

void DemoWorld::turn(double radians) {
  heading_ += radians;
  place_listener();
}

Spot DemoWorld::facing() const { return {std::sin(heading_), -std::cos(heading_)}; }

bool DemoWorld::is_in_earshot(const Thing& thing) const {
  return std::hypot(thing.spot.x - listener_.x, thing.spot.z - listener_.z) < thing.radius_m;
}

std::optional<sdk::StationStatus> DemoWorld::station_status() const {
  return station_ ? std::optional(station_->status()) : std::nullopt;
}

void DemoWorld::place_listener() {
  log_failure(client_.set_listener(
      {.position = {listener_.x, 0, listener_.z}, .facing = sdk::Vec3{facing().x, 0, facing().z}}));
}

}  // namespace wilco::radio
