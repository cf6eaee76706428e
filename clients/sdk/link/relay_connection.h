#pragma once

#include <optional>
#include <string>

#include "clients/sdk/link/overlap.h"
#include "clients/sdk/link/search.h"
#include "clients/sdk/link/streams.h"
#include "libs/wire/cipher.h"
#include "libs/wire/reliable.h"

namespace wilco::link {

// A sealed connection to one relay: its path, its health, and the reliable channel. It is healthy while its
// pings are answered, doubtful once one has gone unanswered for a few round trips, and dropped after a long
// silence. A doubtful connection is still used while the Locator looks for a better one, as most doubts pass.
class RelayConnection {
 public:
  // What arrives that the connection does not deal with itself. The connection outlives each call.
  class Handler {
   public:
    virtual ~Handler() = default;
    virtual void on_message(RelayConnection& connection, wire::MessageType type, Bytes body, Time now) = 0;
    virtual void on_standing(RelayConnection& connection, const wire::FloorStatus& standing) = 0;
    virtual void on_close(const wire::Close& close) = 0;
  };

  // How this relay's frames are timed, for a talker who wants to join them.
  struct Beat {
    Time sent_at{};  // A frame sent then would have reached the relay in their midst.
    Time heard_at{};
    int frames = 0;
  };

  RelayConnection(SourceId source, Search::Handshake handshake, Streams& streams, Handler& handler, Time now);
  ~RelayConnection() { streams_.forget(source_); }
  RelayConnection(const RelayConnection&) = delete;
  RelayConnection& operator=(const RelayConnection&) = delete;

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

  // What the relay has said.
  bool is_briefed() const { return is_briefed_; }
  void on_briefed() { is_briefed_ = true; }
  bool has_lost_control() const { return has_lost_control_; }
  void on_fleet(const wire::FleetStatus& fleet) { has_lost_control_ = fleet.control_lost; }
  void on_move(const wire::Move& move);
  // On this transmission. kUnknown if nothing.
  model::Floor floor_of(model::TransmissionId id) const {
    return standing_.transmission == id ? standing_.floor : model::Floor::kUnknown;
  }
  void on_standing(const wire::FloorStatus& standing) { standing_ = standing; }

  // The highest epoch that the relay knows of, or has been told of.
  model::Epoch latest_epoch() const { return std::max(epoch(), superseded_by_); }
  // Passes on another relay's word of a newer placement.
  void supersede(const wire::Superseded& news);
  // A newer relay has briefed the client.
  void on_replaced(model::Epoch by, Time now);
  Overlap& overlap() { return overlap_; }
  const Overlap& overlap() const { return overlap_; }
  // When the Link should let go of it.
  Time drop_at() const;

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
  void transmit(const OpenPath& path);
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
  bool is_briefed_ = false;
  bool has_lost_control_ = false;
  wire::FloorStatus standing_;
  model::Epoch superseded_by_{};
  model::Epoch first_replaced_by_{};
  model::Epoch last_replaced_by_{};
  Overlap overlap_;
};

}  // namespace wilco::link
