#include "clients/bench/common/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "clients/bench/common/cpus.h"
#include "clients/bench/common/scratch_folder.h"
#include "libs/loop/loop.h"

namespace wilco::bench {

Process::Process(const std::vector<std::string>& command, std::filesystem::path log, const Site& site)
    : name_(command.front()), log_(std::move(log)) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (id_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (site.cpu) pin_this_thread(*site.cpu);
  if (site.network && setns(*site.network, CLONE_NEWNET) != 0) _exit(126);
  const int output = open(log_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close_range(3, ~0U, 0);
  execvp(arguments[0], arguments.data());
  perror(arguments[0]);
  _exit(127);
}

Process::~Process() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::wait_until(const std::function<bool()>& is_ready) const {
  for (const Time limit = loop::now() + std::chrono::minutes(1); !is_ready();) {
    siginfo_t exit{};
    waitid(P_PID, static_cast<id_t>(id_), &exit, WEXITED | WNOHANG | WNOWAIT);
    if (exit.si_pid != 0 || loop::now() > limit) fail("did not start");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void Process::wait_for_success() const {
  siginfo_t exit{};
  waitid(P_PID, static_cast<id_t>(id_), &exit, WEXITED | WNOWAIT);
  if (exit.si_code != CLD_EXITED || exit.si_status != 0) fail("failed");
}

void Process::fail(const char* how) const {
  const std::string log = (std::ostringstream() << std::ifstream(log_).rdbuf()).str();
  throw std::runtime_error(fmt::format("{} {}:\n{}", name_, how,
                                       log.substr(log.size() - std::min<std::size_t>(log.size(), 2000))));
}

Duration Process::cpu_time() const {
  clockid_t clock{};
  if (clock_getcpuclockid(id_, &clock) != 0) throw std::runtime_error(name_ + " has gone");
  return cpu_time_of(clock);
}

std::size_t Process::resident_bytes() const {
  std::size_t size = 0;
  std::size_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", id_)) >> size >> resident;
  return resident * static_cast<std::size_t>(getpagesize());
}

void run_script(const std::string& script, const Site& site) {
  const ScratchFolder folder;
  Process({"sh", "-ec", script}, folder.path() / "log", site).wait_for_success();
}

}  // namespace wilco::bench
