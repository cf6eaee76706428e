#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clients/bench/common/site.h"
#include "libs/model/basics.h"

namespace wilco::bench {

// A server under test. It is killed with this object, or with this program.
class Process {
 public:
  // Its output is added to `log`.
  Process(const std::vector<std::string>& command, std::filesystem::path log, const Site& site = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Throws, with the end of its log, if it exits or a minute passes first.
  void wait_until(const std::function<bool()>& is_ready) const;
  // Throws likewise, unless it exits with 0.
  void wait_for_success() const;
  Duration cpu_time() const;
  std::size_t resident_bytes() const;

 private:
  [[noreturn]] void fail(const char* how) const;

  std::string name_;
  std::filesystem::path log_;
  pid_t id_;
};

// In sh, to its first failure, which it throws.
void run_script(const std::string& script, const Site& site);

}  // namespace wilco::bench
