#pragma once

#include <functional>
#include <string>
#include <vector>

namespace wilco::bench {

// How much more there is to do when everything is larger.
enum class Job { kSame, kInProportion };

struct Timing {
  std::string what;
  Job job;
  double ms;
};

struct Timings {
  // The median of so many runs. Each gets its number, and what `prepare` does is not timed.
  void add(std::string what, Job job, int runs, const std::function<void(int run)>& timed,
           const std::function<void(int run)>& prepare = {});

  std::vector<Timing> rows;
};

}  // namespace wilco::bench
