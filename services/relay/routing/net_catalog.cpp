#include "services/relay/routing/net_catalog.h"

#include <algorithm>

#include "services/relay/routing/grid.h"

namespace wilco::routing {

NetCatalog::NetCatalog(std::shared_ptr<const model::NetTable> table) : table_(std::move(table)) {
  const auto is_sorted = [](const model::Net& net) { return std::ranges::is_sorted(net.members); };
  if (!std::ranges::all_of(*table_, is_sorted)) {
    auto sorted = std::make_shared<model::NetTable>(*table_);
    for (model::Net& net : *sorted) std::ranges::sort(net.members);
    table_ = std::move(sorted);
  }
  auto kinds = std::make_shared<NetKinds>();
  for (const model::Net& net : *table_) {
    kinds->emplace(model::net_key(net.id), net.kind);
    by_key_[model::net_key(net.id)] = &net;
    if (net.kind == model::NetKind::kProximity) grid_sides_.insert(Grid::side_for(net.range_m));
  }
  kinds_ = std::move(kinds);
  default_net_ = model::default_net(*table_);
}

const std::shared_ptr<const NetCatalog>& NetCatalog::none() {
  static const auto empty = std::make_shared<const NetCatalog>(std::make_shared<const model::NetTable>());
  return empty;
}

const model::Net* NetCatalog::find(model::NetKey key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : found->second;
}

std::shared_ptr<const NetCatalog> NetCatalogCache::for_shared(
    const std::shared_ptr<const model::NetTable>& table) {
  if (shared_.table != table) shared_ = {table, std::make_shared<NetCatalog>(table)};
  return shared_.catalog;
}

std::shared_ptr<const NetCatalog> NetCatalogCache::for_copy_of(const model::NetTable& table) {
  if (!copied_.table || *copied_.table != table) {
    copied_.table = std::make_shared<model::NetTable>(table);
    copied_.catalog = std::make_shared<NetCatalog>(copied_.table);
  }
  return copied_.catalog;
}

}  // namespace wilco::routing
