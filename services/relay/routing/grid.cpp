#include "services/relay/routing/grid.h"

#include <algorithm>
#include <cmath>

namespace wilco::routing {

double Grid::side_for(double range_m) { return std::exp2(std::ceil(std::log2(range_m * 1.001))); }

std::size_t Grid::CellHash::operator()(const Cell& cell) const noexcept {
  std::size_t hash = 0;
  for (const std::int64_t index : cell)
    hash = (hash + static_cast<std::size_t>(index)) * 0x9e3779b97f4a7c15ULL;
  return hash;
}

Grid::Cell Grid::cell_of(const model::Vec3& position) const {
  const auto index = [&](double value) {
    return static_cast<std::int64_t>(std::clamp(std::floor(value / side_), -1e18, 1e18));
  };
  return {index(position.x), index(position.y), index(position.z)};
}

void Grid::move(Member& member, const std::optional<model::Vec3>& from,
                const std::optional<model::Vec3>& to) {
  if (from && to && cell_of(*from) == cell_of(*to)) return;
  if (from) {
    const auto cell = cells_.find(cell_of(*from));
    cell->second.erase(&member);
    if (cell->second.empty()) cells_.erase(cell);
  }
  if (to) cells_[cell_of(*to)].insert(&member);
}

}  // namespace wilco::routing
