#pragma once

// Copies a struct, and all that it points to, into one block that wilco_free() can release.

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>

#include "wilco/wilco.h"

namespace wilco::c {

class Packer {
 public:
  // `describe` returns the struct, and gets its pointers from the packer. It runs twice: first to measure.
  template <typename Describe>
  static const auto* pack(Describe describe) {
    using Root = decltype(describe(std::declval<Packer&>()));
    Packer measure(nullptr, sizeof(Root));
    describe(measure);
    void* block = std::malloc(measure.used_);
    if (block == nullptr) throw std::bad_alloc();
    Packer fill(static_cast<char*>(block), sizeof(Root));
    return new (block) const Root(describe(fill));
  }

  const char* text(const std::string& text) {
    char* place = take(text.size() + 1);
    if (place != nullptr) std::memcpy(place, text.c_str(), text.size() + 1);
    return place;
  }

  const auto* array(const auto& items, auto convert) {
    using Item = decltype(convert(*items.begin()));
    used_ += -used_ % alignof(Item);
    auto* const first = reinterpret_cast<Item*>(take(items.size() * sizeof(Item)));
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Item item = convert(items[i]);
      if (first != nullptr) first[i] = item;
    }
    return first;
  }

 private:
  Packer(char* block, std::size_t used) : block_(block), used_(used) {}

  char* take(std::size_t bytes) {
    used_ += bytes;
    return block_ != nullptr ? block_ + used_ - bytes : nullptr;
  }

  char* block_;  // Null while measuring.
  std::size_t used_;
};

inline const wilco_text* pack_text(const std::string& text) {
  return Packer::pack([&](Packer& packer) { return wilco_text{packer.text(text)}; });
}

}  // namespace wilco::c
