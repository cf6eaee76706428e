#pragma once

#include <vector>

#include "clients/sdk/playout/delay_manager.h"
#include "libs/model/ids.h"

namespace wilco::playout {

// What is known about the links of the talkers heard most recently. Only the constructor allocates.
class DelayCache {
 public:
  DelayCache() { entries_.reserve(kTalkers); }

  DelayManager recall(model::TalkerId talker) const {
    const auto found = std::ranges::find(entries_, talker, &Entry::talker);
    return found != entries_.end() ? found->link : DelayManager{};
  }

  void keep(model::TalkerId talker, const DelayManager& link) {
    auto found = std::ranges::find(entries_, talker, &Entry::talker);
    if (found == entries_.end()) {
      found = entries_.size() < kTalkers ? entries_.emplace(entries_.end())
                                         : std::ranges::min_element(entries_, {}, &Entry::kept);
    }
    *found = {talker, ++kept_, link};
  }

 private:
  static constexpr std::size_t kTalkers = 64;
  struct Entry {
    model::TalkerId talker{};
    std::uint64_t kept = 0;
    DelayManager link;
  };

  std::vector<Entry> entries_;
  std::uint64_t kept_ = 0;
};

}  // namespace wilco::playout
