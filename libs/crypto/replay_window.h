#pragma once

#include <bitset>
#include <cstdint>

namespace wilco::crypto {

// Which of the latest numbers have been seen. Anything older counts as seen.
class ReplayWindow {
 public:
  static constexpr std::int64_t kSize = 256;

  ReplayWindow() : ReplayWindow(0) {}
  // Numbers below `first` count as seen.
  explicit ReplayWindow(std::int64_t first) : next_(first) { seen_.set(); }

  bool is_fresh(std::int64_t number) const {
    return number >= next_ || (next_ - number <= kSize && !seen_[slot(number)]);
  }
  // `number` is fresh.
  void mark(std::int64_t number) {
    if (number - next_ >= kSize) next_ = number - kSize;
    for (; next_ <= number; ++next_) seen_[slot(next_)] = false;
    seen_[slot(number)] = true;
  }
  // One past the highest.
  std::int64_t next() const { return next_; }
  // How many numbers in the window have been skipped.
  std::size_t gaps() const { return seen_.size() - seen_.count(); }

 private:
  static std::size_t slot(std::int64_t number) { return static_cast<std::size_t>(number) % kSize; }

  std::int64_t next_;
  std::bitset<kSize> seen_;
};

}  // namespace wilco::crypto
