#include "services/relay/worker/relay_worker.h"

#include <pthread.h>

#include "libs/model/text.h"
#include "services/relay/xdp/xdp_transport.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// Room for every session of a full worker to connect between two reports.
constexpr std::size_t kQueuedEvents = 16'384;
constexpr std::size_t kMostReadAtOnce = 1024;
constexpr std::size_t kLeastSentAtOnce = 64;
// After this long without a pause, the loop's other handles get a turn.
constexpr Duration kLongestPump = 2ms;
// Above this, a nap is more likely than not to save a waking.
constexpr Rate kArrivalsWithoutNaps = Rate::per_second(1500, 20);
constexpr Duration kNap = 600us;
constexpr int kTriesForAnyPort = 10;

}  // namespace

RelayWorker::RelayWorker(const EngineSettings& settings, std::uint32_t index)
    : events_(kQueuedEvents),
      engine_(settings, index, *this, counters_, crypto::system_random()),
      receiver_([this](const Path& path, Bytes datagram, Time now) {
        arrivals_.take(kArrivalsWithoutNaps, now);
        engine_.on_datagram(path, datagram, now);
      }) {}

Result<std::unique_ptr<RelayWorker>> RelayWorker::start(const EngineSettings& settings, std::uint32_t index,
                                                        const loop::SocketAddress& address,
                                                        const std::string& xdp_interface) {
  auto worker = std::make_unique<RelayWorker>(settings, index);
  Status listening = worker->listen(address);
  // The UDP port that the kernel picked may be taken for TCP.
  const int tries = loop::to_address(address).port == 0 ? kTriesForAnyPort : 1;
  for (int tried = 1; tried < tries && !listening.ok(); ++tried) listening = worker->listen(address);
  WILCO_TRY(listening);
  if (!xdp_interface.empty()) WILCO_TRY(worker->send_by_xdp(xdp_interface));
  worker->thread_ = std::thread([&loop = worker->loop_, index] {
    pthread_setname_np(pthread_self(), ("worker-" + std::to_string(index)).c_str());
    loop.run();
  });
  return worker;
}

Status RelayWorker::listen(const loop::SocketAddress& address) {
  auto udp = UdpTransport::open(loop_, address, counters_, [this] { on_readable(); });
  WILCO_TRY(udp);
  udp_ = *std::move(udp);
  datagrams_ = udp_.get();
  return tcp_.emplace(loop_, counters_, receiver_, [this] { pump(); }).listen(udp_->address());
}

Status RelayWorker::send_by_xdp(const std::string& interface) {
  auto xdp = XdpTransport::open(loop_, interface, *udp_, counters_);
  if (!xdp.ok())
    return Error{xdp.error().code,
                 "cannot use AF_XDP on " + model::quoted(interface) + ": " + xdp.error().message};
  xdp_ = *std::move(xdp);
  datagrams_ = xdp_.get();
  return {};
}

RelayWorker::~RelayWorker() {
  if (!thread_.joinable()) return;
  post([this](Engine& /*engine*/, Time /*now*/) { loop_.stop(); });
  thread_.join();
}

void RelayWorker::post(std::function<void(Engine&, Time)> task, loop::Callback done) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back({std::move(task), std::move(done)});
  }
  has_tasks_.notify();
}

void RelayWorker::run_tasks() {
  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(tasks_);
  }
  for (const Task& task : tasks) task.run(engine_, loop::now());
  datagrams_->flush();
  for (const Task& task : tasks) {
    if (task.done) task.done();
  }
  pump();
}

// Being woken costs more than a small datagram does. When that happens very often, a short nap lets several
// gather for the next waking.
void RelayWorker::on_readable() {
  pump();
  const Time now = loop::now();
  if (now - arrivals_.available_at(kArrivalsWithoutNaps) > kNap || engine_.next_deadline() < now + kNap)
    return;
  std::this_thread::sleep_for(kNap);
  meter_.add_idle(loop::now() - now);
}

// Reading comes before each round of sending, so that a worker that falls behind sends fuller datagrams.
// A round sends at least as many as it read, so that a flood cannot starve it.
void RelayWorker::pump() {
  const Time yield_at = loop::now() + kLongestPump;
  Time now;
  do {
    const std::size_t read = datagrams_->receive(receiver_, kMostReadAtOnce);
    engine_.poll(loop::now(), std::max(read, kLeastSentAtOnce));
    datagrams_->flush();
    now = loop::now();
  } while (engine_.next_deadline() <= now && now < yield_at);

  const Time deadline = std::min(engine_.next_deadline(), datagrams_->has_backlog() ? now + kNap : kNever);
  if (deadline <= now) {
    pump_again_.notify();
  } else if (deadline != timer_at_) {
    timer_.set(timer_at_ = deadline);
  }
}

void RelayWorker::send(const Path& path, std::size_t size) {
  if (path.carrier == wire::Carrier::kTcp) {
    tcp_->send(path, Bytes(buffer()).first(size));
  } else {
    datagrams_->send(path, size);
  }
}

void RelayWorker::collect(model::RelayReport& report) {
  report.workers.push_back(load());
  for (model::SessionEvent event; events_.try_dequeue(event);) report.events.push_back(event);
  // For the next call.
  post([this](Engine& engine, Time /*now*/) {
    const std::lock_guard lock(mutex_);
    engine.collect(collected_);
  });
  const std::lock_guard lock(mutex_);
  const model::RelayReport collected = std::exchange(collected_, {});
  report.released.append_range(collected.released);
  report.stranded.append_range(collected.stranded);
  report.redirected.append_range(collected.redirected);
}

model::WorkerLoad RelayWorker::load() const {
  return {.busy = meter_.busy(),
          .connections = static_cast<std::uint32_t>(counters_.connections.get()),
          .full = meter_.is_full(),
          .stalled = meter_.is_stalled(),
          .hellos = static_cast<std::uint64_t>(counters_.genuine_hellos.get()),
          .uplinks = static_cast<std::uint64_t>(counters_.genuine_uplinks.get())};
}

}  // namespace wilco::relay
