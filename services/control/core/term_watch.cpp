#include "services/control/core/term_watch.h"

#include <algorithm>
#include <utility>

namespace wilco::control {

void TermWatch::take_hello(const model::RelayHello& hello) {
  const bool is_new = instances_.insert(hello.instance).second;
  const auto check = [&](std::uint64_t stamp) {
    if (is_new || stamp >> model::kTermShift != clock_.term) note_foreign_stamp(stamp);
  };
  check(std::to_underlying(hello.last_revision));
  for (const model::HeldRoom& held : hello.rooms) check(std::to_underlying(held.epoch));
}

void TermWatch::take_report(const model::RelayReport& report) {
  if (report.applied > clock_.published()) note_foreign_stamp(std::to_underlying(report.applied));
}

void TermWatch::note_foreign_stamp(std::uint64_t stamp) {
  const std::uint64_t term = stamp >> model::kTermShift;
  highest_term_ = std::max(highest_term_, term == clock_.term ? term + 1 : term);
}

}  // namespace wilco::control
