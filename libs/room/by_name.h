#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace wilco::room {

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;
using NamePair = std::pair<std::string, std::string>;

template <typename Map, typename Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// The second names of the pairs that start with `first`.
inline std::vector<std::string> paired_with(const std::set<NamePair>& pairs, const std::string& first) {
  std::vector<std::string> seconds;
  for (auto at = pairs.lower_bound({first, ""}); at != pairs.end() && at->first == first; ++at) {
    seconds.push_back(at->second);
  }
  return seconds;
}

}  // namespace wilco::room
