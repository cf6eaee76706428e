#pragma once

#include <set>

#include "libs/model/report.h"
#include "services/control/core/clock.h"

namespace wilco::control {

// Notices from what relays say that this leader's term is not the latest.
//
// Revisions and epochs rise only because terms do. A database that is restored from a backup counts terms
// from where the backup was, so it may give out one that is lower than relays have seen, or the same one
// again. Their acknowledgements would then mean nothing, so the leader must give way to a higher term.
class TermWatch {
 public:
  explicit TermWatch(const Clock& clock) : clock_(clock) {}

  void take_hello(const model::RelayHello& hello);
  // A 0.2.0 relay shows its revision only here.
  void take_report(const model::RelayReport& report);

  // Above this leader's if it must stop. A term that another leader has used too counts as the next.
  std::uint64_t highest_term() const { return highest_term_; }

 private:
  void note_foreign_stamp(std::uint64_t stamp);

  const Clock& clock_;
  std::set<std::uint64_t> instances_;  // Those that have attached in this term.
  std::uint64_t highest_term_ = 0;
};

}  // namespace wilco::control
