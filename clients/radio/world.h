#pragma once

#include <array>
#include <random>

#include "clients/radio/radio.h"
#include "wilco/station.h"

namespace wilco::radio {

// Metres on the SDK's default axes, seen from above: +x is east and +z is south.
struct Spot {
  double x = 0;
  double z = 0;
};

struct Thing {
  const char* name;
  sdk::Layer layer;
  Spot spot;
  double radius_m;
};

// A stand-in for a game: a listener who walks among a few sounds.
class DemoWorld {
 public:
  static constexpr Spot kCorner{27, 17};
  static constexpr Thing kClock{"Clock", sdk::Layer::kItem, {-16, 5}, 10};
  static constexpr Thing kDice{"Dice", sdk::Layer::kWorld, {16, 5}, 10};
  static constexpr Thing kStation{"Station", sdk::Layer::kMedia, {0, -4}, 12};

  // With no station, a tune plays in its place.
  DemoWorld(sdk::Client& client, std::shared_ptr<sdk::Station> station);

  void update(Clock::time_point now);
  void move_to(Spot spot);
  void turn(double radians);

  Spot listener() const { return listener_; }
  Spot facing() const;
  bool is_in_earshot(const Thing& thing) const;
  std::array<int, 2> dice() const { return dice_; }
  std::optional<sdk::StationStatus> station_status() const;

 private:
  void place_listener();

  sdk::Client& client_;
  std::shared_ptr<sdk::Station> station_;
  sdk::Sound roll_;
  Spot listener_{0, 12};  // Out of earshot of everything, for those who have come only to talk.
  double heading_ = 0;    // Clockwise from north.
  std::array<int, 2> dice_{5, 3};
  std::minstd_rand random_{std::random_device{}()};
  Clock::time_point next_roll_;
};

}  // namespace wilco::radio
