#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace wilco::relay {

// A map that never allocates after it is made. When a key's few places are taken, it takes that of the one
// with the oldest stamp.
template <typename Key, typename Value>
class FixedCache {
 public:
  struct alignas(64) Entry {
    Key key{};
    std::uint32_t stamp = 0;  // Its user's, and 0 in a new entry.
    Value value{};
  };

  // `size` is a power of two.
  explicit FixedCache(std::size_t size) : mask_(size - 1), entries_(size + kPlaces) {}

  void prefetch(const Key& key) const { __builtin_prefetch(&entries_[first_place(key)]); }

  Entry& operator[](const Key& key) {
    const auto first = entries_.begin() + static_cast<std::ptrdiff_t>(first_place(key));
    const auto found = std::ranges::find(first, first + kPlaces, key, &Entry::key);
    if (found != first + kPlaces) return *found;
    return *std::ranges::min_element(first, first + kPlaces, {}, &Entry::stamp) = Entry{key};
  }

 private:
  static_assert(std::has_unique_object_representations_v<Key>);
  static constexpr std::ptrdiff_t kPlaces = 8;

  std::size_t first_place(const Key& key) const {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&key), sizeof key}) & mask_;
  }

  std::size_t mask_;
  std::vector<Entry> entries_;
};

}  // namespace wilco::relay
