#pragma once

#include <optional>
#include <string>

#include "clients/sdk/link/search.h"
#include "clients/sdk/link/streams.h"
#include "libs/wire/cipher.h"
#include "libs/wire/reliable.h"

namespace wilco::link {

// A sealed connection to one relay: its path, its health, and the reliable channel.
class Connection {
 public:
  // What arrives that the connection does not deal with itself. The connection outlives each call.
  class Handler {
   public:
    virtual ~Handler() = default;
    virtual void on_message(Connection& connection, wire::MessageType type, Bytes body, Time now) = 0;
    virtual void on_standing(Connection& connection, const wire::Standing& standing) = 0;
    virtual void on_close(const wire::Close& close) = 0;
  };

  // How this relay's frames are timed, for a talker who wants to join them.
  struct Beat {
    Time sent_at{};  // A frame sent then would have reached the relay in their midst.
    Time heard_at{};
    int frames = 0;
  };

  Connection(SourceId source, Search::Handshake handshake, Streams& streams, Handler& handler, Time now);
  ~Connection() { streams_.forget(source_); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  bool uses(PathId path) const;
  void on_datagram(PathId path, Bytes datagram, Time now);
  void on_path_refused(PathId path, Time now);
  // Pings over another path. If the relay's challenge comes back on it, the connection goes over to it.
  void probe(SharedPath path, Time now);

  // In one datagram, with whatever else is due.
  void send(Time now, const auto&... records) {
    (add(records), ...);
    flush(now);
  }
  void send_reliably(const auto& message) { sender_.send(message); }
  void poll(Time now);
  Time next_deadline() const;

  // When, with nothing heard until then, the relay has failed to answer. kNever if no answer is due.
  Time doubtful_at() const;
  Time heard_at() const { return heard_at_; }
  model::Epoch epoch() const { return welcome_.epoch; }
  const std::string& relay() const { return welcome_.relay; }
  const Route& route() const { return path_->route(); }
  Duration round_trip() const { return round_trip_; }
  const Beat& beat() const { return beat_; }
  int loss_percent() const { return cipher_.loss_percent(); }
  int listener_loss_percent() const { return listener_loss_percent_; }

  // The Link's notes on it.
  bool briefed = false;
  bool control_lost = false;
  model::Epoch superseded_by{};
  bool told_to_move = false;
  bool move_is_done = false;
  Time retire_at = kNever;
  wire::Standing standing;

 private:
  template <typename Record>
  void add(const Record& record) {
    if (pending_size_ + wire::record_size(record) > pending_.size()) transmit(*path_);
    wire::Writer writer(MutableBytes(pending_).subspan(pending_size_));
    wire::put_record(writer, record);
    pending_size_ += writer.size();
  }
  void add_ping(Time now);
  void flush(Time now);
  void transmit(const Path& path);
  Time ping_due_at() const;
  void on_record(const wire::RawRecord& record, bool newest, Time now);
  void on_challenge(PathId path, const wire::Challenge& challenge);
  void on_pong(const wire::Pong& pong, Time now);

  SourceId source_;
  wire::Welcome welcome_;
  wire::Cipher cipher_;
  Streams& streams_;
  Handler& handler_;
  SharedPath path_;
  SharedPath other_path_;  // Being probed, or just left.
  Time other_path_until_ = kNever;
  wire::ReliableSender sender_;
  wire::ReliableReceiver receiver_;
  std::array<std::uint8_t, wire::kMaxUplinkPlaintext> pending_{};
  std::size_t pending_size_ = 0;
  Time heard_at_;
  Time pinged_at_{};
  Time unanswered_since_ = kNever;
  Time ask_who_at_{};
  bool asked_who_ = false;  // For the datagram being read.
  bool refused_ = false;
  Duration round_trip_{};
  Beat beat_;
  int listener_loss_percent_ = 0;
};

}  // namespace wilco::link
