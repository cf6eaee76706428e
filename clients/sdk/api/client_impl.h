#pragma once

#include "clients/sdk/api/intake.h"
#include "clients/sdk/api/renderer.h"
#include "clients/sdk/api/session.h"
#include "clients/sdk/api/worker.h"

namespace wilco::sdk {

// Three kinds of thread meet here. The game's keep their side under `mutex`, and post changes to the
// session; the worker answers on the board; push() and pull() touch only the exchange and the sound table.
class Client::Impl {
 public:
  explicit Impl(ClientOptions options);
  ~Impl();
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  // The rest need `mutex`, which also keeps posts in order.
  void post(std::function<void(Session&)> task);
  // `change` makes the worker's copy match `settings` again.
  void apply_settings(std::function<void(Settings&)> change);
  void apply_all_settings();
  void move_hands(const Hands& next);
  void change_room(std::optional<wire::Token> token);
  // What the board says, or will say when the worker has caught up with the last join or leave.
  Board::State news();
  Result<capture::Speech> accept(const Speech& speech, const Sound& mono, Duration patience);

  Exchange exchange;
  SoundTable sounds;
  std::optional<Intake> intake;
  Renderer renderer;
  Board board;
  // Aligned, or some compilers call a library that locks.
  struct alignas(sizeof(Format)) AlignedFormat : Format {};
  std::atomic<AlignedFormat> input_format;
  std::atomic<AlignedFormat> output_format;

  std::mutex mutex;
  Settings settings;
  Hands hands;
  Scene scene;
  const Axes axes;

 private:
  std::uint64_t visit_ = 0;
  bool joined_ = false;
  std::uint64_t speeches_ = 0;
  std::shared_ptr<Worker> worker_;
  std::unique_ptr<Session> session_;  // Only the worker's thread touches it.
};

}  // namespace wilco::sdk
