#pragma once

// How much of control's memory the rooms take, kept up to date as records come and go.

#include "services/control/core/records.h"

namespace wilco::control {

// An estimate of the memory that a record takes, with its indexes and its share of the journal. It is zero
// for records that belong to no room, which only an operator makes.
std::size_t size_of(const Record& record);

struct Footprint {
  std::int64_t bytes = 0;
  std::int64_t sessions = 0;
  std::int64_t rooms = 0;

  Footprint& operator+=(const Footprint& other);
};

class Usage {
 public:
  void add(const Record& record) { count(record, 1); }
  void remove(const Record& record) { count(record, -1); }

  std::size_t bytes() const { return static_cast<std::size_t>(total_.bytes); }
  const Footprint& total() const { return total_; }
  // A room's mutes and bans count as its own, also once it has expired.
  Footprint of_room(const std::string& room) const;
  // It visits each of those rooms.
  Footprint of_prefix(const std::string& prefix) const;

  // By room, since forget_growth(). Mutes and bans for all rooms are under a name that is_room() denies.
  const room::ByName<Footprint>& growth() const { return growth_; }
  void forget_growth() { growth_.clear(); }
  static bool is_room(const std::string& name) { return !name.ends_with('\n'); }

 private:
  void count(const Record& record, int sign);

  Footprint total_;
  room::ByName<Footprint> by_room_;
  room::ByName<Footprint> growth_;
};

}  // namespace wilco::control
