#pragma once

#include <flat_map>
#include <memory>
#include <set>
#include <unordered_map>

#include "libs/model/ids.h"
#include "libs/model/net.h"

namespace wilco::routing {

using NetKinds = std::flat_map<model::NetKey, model::NetKind>;

// A net table and its indexes. It never changes, so all rooms with that table share one.
class NetCatalog {
 public:
  explicit NetCatalog(std::shared_ptr<const model::NetTable> table);
  static const std::shared_ptr<const NetCatalog>& none();

  // The members of each are sorted.
  const model::NetTable& nets() const { return *table_; }
  const model::Net* find(model::NetKey key) const;
  const std::set<double>& grid_sides() const { return grid_sides_; }
  // Small enough to keep after the table has been replaced.
  const std::shared_ptr<const NetKinds>& kinds() const { return kinds_; }
  // The table's own default, whoever may see it. Null if the table is empty.
  const model::Net* default_net() const { return default_net_; }

 private:
  std::shared_ptr<const model::NetTable> table_;
  std::unordered_map<model::NetKey, const model::Net*> by_key_;
  std::set<double> grid_sides_;
  std::shared_ptr<const NetKinds> kinds_;
  const model::Net* default_net_ = nullptr;
};

// Gives rooms that get the same table, one after another, the same catalog.
class NetCatalogCache {
 public:
  std::shared_ptr<const NetCatalog> for_shared(const std::shared_ptr<const model::NetTable>& table);
  // For a room's own table. A 0.2.0 control sends the default one this way too, again for each room.
  std::shared_ptr<const NetCatalog> for_copy_of(const model::NetTable& table);

 private:
  struct Entry {
    std::shared_ptr<const model::NetTable> table;
    std::shared_ptr<const NetCatalog> catalog;
  };

  Entry shared_;
  Entry copied_;
};

}  // namespace wilco::routing
