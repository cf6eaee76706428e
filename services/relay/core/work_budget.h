#pragma once

#include <cstdint>

namespace wilco::relay {

// Bounds the work that one room does in one round of its worker, in steps of about the cost of adding a frame
// to a bundle. Work that finds the budget spent waits for a later round. Rounds follow each other at once
// while any work waits, so a room may have a whole core that nobody else wants, but between any two of its
// turns every other room is read, routed and sent.
class WorkBudget {
 public:
  // A few tenths of a millisecond. The last piece of work may overdraw it.
  static constexpr std::uint64_t kStepsInARound = 8192;
  static constexpr std::uint64_t kStepsForADatagram = 64;

  explicit WorkBudget(const std::uint64_t& round) : round_(round) {}

  std::uint64_t spent() const { return spent_in_ == round_ ? spent_ : 0; }
  bool is_spent() const { return spent() >= kStepsInARound; }
  void charge(std::uint64_t steps) {
    spent_ = spent() + steps;
    spent_in_ = round_;
  }

 private:
  const std::uint64_t& round_;
  std::uint64_t spent_in_ = 0;
  std::uint64_t spent_ = 0;
};

}  // namespace wilco::relay
