#include "clients/bench/scale/timings.h"

#include "clients/bench/common/report.h"
#include "libs/loop/loop.h"

namespace wilco::bench {

void Timings::add(std::string what, Job job, int runs, const std::function<void(int)>& timed,
                  const std::function<void(int)>& prepare) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    if (prepare) prepare(run);
    const Time began = loop::now();
    timed(run);
    times.push_back(std::chrono::duration<double, std::milli>(loop::now() - began).count());
  }
  rows.push_back({std::move(what), job, median(times)});
}

}  // namespace wilco::bench
