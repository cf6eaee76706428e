#include "clients/game/positions.h"

#include "libs/rpc/convert.h"

namespace wilco::game {
namespace {

using namespace std::chrono_literals;

// Everything is sent this often: that keeps idle rooms from expiring, and tells a control that has
// restarted where those who stand still are.
constexpr auto kResendEvery = 10s;

// Never runs backward, as the system clock may.
std::chrono::system_clock::time_point sample_time() {
  static const auto wall_start = std::chrono::system_clock::now();
  static const auto start = std::chrono::steady_clock::now();
  return wall_start + (std::chrono::steady_clock::now() - start);
}

}  // namespace

Positions::Positions(rpc::ControlClient& client, std::chrono::milliseconds interval,
                     std::function<void(const Error&)> broke, std::function<void(const std::string&)> renewed)
    : client_(client),
      interval_(std::max(interval, 1ms)),
      broke_(std::move(broke)),
      renewed_(std::move(renewed)) {}

Positions::~Positions() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (stream_ != nullptr) stream_->cancel();
  }
  stopped_.notify_all();
  thread_.join();
}

Positions::Track* Positions::find(const std::string& room, const std::string& player) {
  const auto in_room = rooms_.find(room);
  if (in_room == rooms_.end()) return nullptr;
  const auto track = in_room->second.tracks.find(player);
  return track != in_room->second.tracks.end() ? &track->second : nullptr;
}

void Positions::offer(const std::string& room, const std::string& player, const Position& at,
                      Ticket command) {
  if (!at.is_finite()) return;  // The command will fail.
  const std::lock_guard lock(mutex_);
  Track& track = rooms_[room].tracks[player];
  track.offers[command] = at;
  track.command = command;
}

void Positions::move(const std::string& room, const std::string& player, const Position& to) {
  const std::lock_guard lock(mutex_);
  Track* track = find(room, player);
  if (track == nullptr || !to.is_finite()) return;
  track->at = to;
  track->offers.clear();
  track->unsent = rooms_.at(room).unsent = true;
}

void Positions::drop(const std::string& room, const std::string& player, Ticket ended) {
  const std::lock_guard lock(mutex_);
  Track* track = find(room, player);
  if (track == nullptr) return;
  track->confirmed = false;
  if (track->command > ended) return;
  TrackedRoom& kept = rooms_.at(room);
  kept.tracks.erase(player);
  if (!kept.alive && kept.tracks.empty()) rooms_.erase(room);
}

Ids Positions::players(const std::string& room) {
  const std::lock_guard lock(mutex_);
  Ids players;
  if (const auto found = rooms_.find(room); found != rooms_.end()) {
    for (const auto& [player, track] : found->second.tracks) players.push_back(player);
  }
  return players;
}

// The command may have carried a position that the game has since moved on from.
void Positions::confirm(const std::string& room, const std::string& player, Ticket command) {
  const std::lock_guard lock(mutex_);
  Track* track = find(room, player);
  if (track == nullptr) return;
  if (const auto offer = track->offers.find(command); offer != track->offers.end()) track->at = offer->second;
  track->offers.erase(track->offers.begin(), track->offers.upper_bound(command));
  track->confirmed = track->unsent = rooms_.at(room).unsent = true;
}

void Positions::keep_alive(const std::string& room, bool wanted) {
  const std::lock_guard lock(mutex_);
  TrackedRoom& kept = rooms_[room];
  kept.alive = wanted;
  if (!wanted && kept.tracks.empty()) rooms_.erase(room);
}

std::optional<Position> Positions::latest(const std::string& room, const std::string& player) {
  const std::lock_guard lock(mutex_);
  const Track* track = find(room, player);
  return track != nullptr ? track->at : std::nullopt;
}

std::vector<v1::StreamPositionsRequest> Positions::take_batches(bool everything) {
  std::vector<v1::StreamPositionsRequest> batches;
  for (auto& [name, room] : rooms_) {
    if (!room.alive || !(std::exchange(room.unsent, false) || everything)) continue;
    v1::StreamPositionsRequest& batch = batches.emplace_back();
    batch.set_room(name);
    rpc::to_proto(sample_time(), *batch.mutable_sample_time());
    for (auto& [player, track] : room.tracks) {
      if (!track.confirmed || !track.at || !(std::exchange(track.unsent, false) || everything)) continue;
      v1::PlayerPosition& out = *batch.add_positions();
      out.set_player(player);
      out.set_x(track.at->x);
      out.set_y(track.at->y);
      out.set_z(track.at->z);
    }
  }
  return batches;
}

void Positions::feed(rpc::CallStream& stream, const std::atomic<bool>& ended) {
  std::chrono::steady_clock::time_point resend_at;
  while (!ended) {
    std::unique_lock lock(mutex_);
    if (stopped_.wait_for(lock, interval_, [&] { return stopping_; })) return;
    const bool everything = std::chrono::steady_clock::now() >= resend_at;
    if (everything) resend_at = std::chrono::steady_clock::now() + kResendEvery;
    const auto batches = take_batches(everything);
    lock.unlock();
    for (const auto& batch : batches) {
      if (!stream.write(batch)) return;
    }
  }
}

void Positions::run() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    rpc::CallStream stream(client_, *v1::StreamPositionsRequest::descriptor());
    stream_ = &stream;
    lock.unlock();
    stream.start();
    std::atomic<bool> ended = false;
    std::thread reader([&] {
      for (v1::StreamPositionsResponse totals; stream.read(totals);)
        std::ranges::for_each(totals.renewed_rooms(), renewed_);
      ended = true;
    });
    feed(stream, ended);
    reader.join();
    const Status status = stream.finish();
    const Error error =
        status.ok() ? Error{ErrorCode::kUnavailable, "control ended the stream"} : status.error();
    lock.lock();
    stream_ = nullptr;
    if (stopping_) return;
    lock.unlock();
    broke_(error);
    lock.lock();
    stopped_.wait_for(lock, error.code == ErrorCode::kUnavailable ? 200ms : 5000ms,
                      [&] { return stopping_; });
  }
}

}  // namespace wilco::game
