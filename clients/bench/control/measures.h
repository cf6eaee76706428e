#pragma once

#include "clients/bench/common/deployment.h"
#include "clients/bench/common/report.h"

namespace wilco::bench {

struct ControlPlan {
  std::size_t sessions = 100'000;
  std::size_t room_size = 50;
  std::size_t callers = 128;
  std::string database;  // Empty: SQLite.
};

Report measure_control(const ControlPlan& plan);

}  // namespace wilco::bench
