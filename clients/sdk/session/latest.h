#pragma once

#include <array>
#include <atomic>

namespace wilco::sdk {

// Hands the newest value from one thread to another, with no wait on either side: a triple buffer.
template <typename T>
class Latest {
 public:
  void set(const T& value) {
    slots_[writing_] = value;
    writing_ = spare_.exchange(writing_ | kFresh, std::memory_order_acq_rel) & ~kFresh;
  }

  // The reference lasts until the next call.
  const T& get() {
    if ((spare_.load(std::memory_order_relaxed) & kFresh) != 0) {
      reading_ = spare_.exchange(reading_, std::memory_order_acq_rel) & ~kFresh;
    }
    return slots_[reading_];
  }

 private:
  static constexpr unsigned kFresh = 4;

  std::array<T, 3> slots_{};
  unsigned writing_ = 0;
  std::atomic<unsigned> spare_ = 1;
  unsigned reading_ = 2;
};

}  // namespace wilco::sdk
