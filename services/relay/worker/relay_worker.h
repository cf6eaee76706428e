#pragma once

#include <readerwriterqueue/readerwriterqueue.h>

#include <mutex>
#include <thread>

#include "services/relay/core/engine.h"
#include "services/relay/io/tcp_transport.h"
#include "services/relay/io/udp_transport.h"
#include "services/relay/worker/load_meter.h"

namespace wilco::relay {

// An Engine on a thread, a loop and a port of its own. Its methods are for other threads.
class RelayWorker final : Outlet {
 public:
  // Port 0 takes any free one. With an interface, it sends there by AF_XDP.
  static Result<std::unique_ptr<RelayWorker>> start(const EngineSettings& settings, std::uint32_t index,
                                                    const loop::SocketAddress& address,
                                                    const std::string& xdp_interface = {});

  RelayWorker(const EngineSettings& settings, std::uint32_t index);
  ~RelayWorker() override;

  // Runs `task` on the worker's thread, in order; then `done`, once what the task sent has left.
  void post(std::function<void(Engine&, Time now)> task, loop::Callback done = {});
  // Adds what has happened since the last call. One thread at a time.
  void collect(model::RelayReport& report);

  model::WorkerLoad load() const;
  const Counters& counters() const { return counters_; }
  SocketStats socket_stats() const { return udp_->stats(); }
  model::Address address() const { return loop::to_address(udp_->address()); }

 private:
  struct Task {
    std::function<void(Engine&, Time)> run;
    loop::Callback done;
  };

  wire::Datagram& buffer() override { return datagrams_->buffer(); }
  void send(const Path& path, std::size_t size) override;
  void report(const model::SessionEvent& event) override { events_.try_enqueue(event); }

  Status listen(const loop::SocketAddress& address);
  Status send_by_xdp(const std::string& interface);
  void run_tasks();
  void on_readable();
  void pump();

  Counters counters_;
  moodycamel::ReaderWriterQueue<model::SessionEvent> events_;
  std::mutex mutex_;  // For the next two. The packet path never takes it.
  std::vector<Task> tasks_;
  model::RelayReport collected_;  // From the engine.

  loop::Loop loop_;
  Engine engine_;
  Receiver receiver_;
  std::unique_ptr<UdpTransport> udp_;
  std::unique_ptr<DatagramTransport> xdp_;
  DatagramTransport* datagrams_ = nullptr;  // One of those two.
  std::optional<TcpTransport> tcp_;
  LoadMeter meter_{loop_};
  loop::Timer timer_{loop_, [this] {
                       timer_at_ = kNever;
                       pump();
                     }};
  Time timer_at_ = kNever;
  TokenBucket arrivals_;
  loop::Wakeup pump_again_{loop_, [this] { pump(); }};
  loop::Wakeup has_tasks_{loop_, [this] { run_tasks(); }};
  std::thread thread_;
};

}  // namespace wilco::relay
