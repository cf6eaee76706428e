#pragma once

#include <array>
#include <unordered_map>

#include "services/relay/routing/member.h"

namespace wilco::routing {

// Members by the cube they are in, so that a proximity net looks at the neighbours and not at the room.
class Grid {
 public:
  // The side of the cubes for a net of this range: a power of two, so that similar ranges share a grid and
  // dividing by it is exact.
  static double side_for(double range_m);

  explicit Grid(double side) : side_(side) {}

  // An empty position is off the grid.
  void move(Member& member, const std::optional<model::Vec3>& from, const std::optional<model::Vec3>& to);

  // Visits everyone within one side of `centre`, and some who are farther.
  void for_each_near(const model::Vec3& centre, auto&& visit) const {
    const Cell middle = cell_of(centre);
    for (int i = 0; i < 27; ++i) {
      const auto found =
          cells_.find({middle[0] + i % 3 - 1, middle[1] + i / 3 % 3 - 1, middle[2] + i / 9 - 1});
      if (found == cells_.end()) continue;
      for (Member* member : found->second) visit(*member);
    }
  }

 private:
  using Cell = std::array<std::int64_t, 3>;
  struct CellHash {
    std::size_t operator()(const Cell& cell) const noexcept;
  };

  Cell cell_of(const model::Vec3& position) const;

  double side_;
  std::unordered_map<Cell, MemberSet, CellHash> cells_;
};

}  // namespace wilco::routing
