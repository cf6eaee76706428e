#pragma once

#include <utility>

#include "clients/sdk/api/receiver.h"
#include "clients/sdk/capture/uplink.h"
#include "clients/sdk/transport/socket_link.h"

namespace wilco::sdk {

// The room that a client is in, if any. Its news goes to the board and the receiver, and it is where the
// client's own speech goes.
class Connection final : public capture::Uplink, link::Observer {
 public:
  // `briefing` is kept up to date. `after_input` runs when the link has had news.
  Connection(loop::Loop& loop, Board& board, Receiver& receiver, wire::Briefing& briefing,
             loop::Callback after_input)
      : loop_(loop),
        board_(board),
        receiver_(receiver),
        briefing_(briefing),
        after_input_(std::move(after_input)) {}

  // Both count as a visit, on the board.
  void join(wire::Token token, Time now);
  void leave(Time now);
  void subscribe(const wire::Subscriptions& subscriptions, Time now);
  // Names a net that the briefing may not have, for the events of a transmission on it.
  void name_net(const std::string& id);
  // After each round of calls: sets the link's timer, and brings the board up to date.
  void settle();

  bool in_room() const { return link_ && !closed_; }
  bool briefed() const { return in_room() && briefed_; }
  // Whether the briefing has changed since the last call.
  bool take_rebriefed() { return std::exchange(rebriefed_, false); }

  void begin(model::NetKey net, std::string_view text, Time now) override;
  void frame(Bytes payload, bool last, Time now) override;
  void silence(Time now) override;
  void end(Time now) override;
  bool connected() const override { return in_room() && link_->link().connected(); }
  model::Floor floor() const override { return floor_; }
  int listener_loss_percent() const override;
  std::optional<Time> boundary_hint(Time now) const override;

 private:
  void on_connected(std::string_view relay) override;
  void on_reconnecting() override;
  void on_closed(model::CloseReason reason, std::string_view message) override;
  void on_briefing(const wire::Briefing& briefing) override;
  void on_floor(model::TransmissionId transmission, model::Floor floor) override;
  void on_stream_start(link::StreamId stream, const link::Speaker& speaker, Time now) override;
  void on_frame(link::StreamId stream, const link::Frame& frame, Time now) override;
  void on_quiet(link::StreamId stream, std::int64_t first, std::int64_t last, Time now) override;
  void on_bearing(link::StreamId stream, const link::Bearing& bearing) override;
  void on_stream_end(link::StreamId stream, std::int64_t end, Time now) override;

  void drop_link(VoiceState next, Time now);
  void show(VoiceState connection, std::string_view message = {});
  void show_transmission(bool keyed);
  TransmissionId heard_as(link::StreamId stream) const;

  loop::Loop& loop_;
  Board& board_;
  Receiver& receiver_;
  wire::Briefing& briefing_;
  loop::Callback after_input_;

  std::unique_ptr<transport::SocketLink> link_;
  bool closed_ = false;
  bool briefed_ = false;
  bool rebriefed_ = false;
  wire::Subscriptions subscriptions_;
  link::LinkStats earlier_;  // Of the rooms before this one.

  std::map<link::StreamId, TransmissionId> streams_;
  std::deque<link::StreamId> ended_;  // Still in streams_, for frames that their end overtook.

  std::map<model::NetKey, std::string> net_ids_;
  model::TransmissionId transmission_{};
  std::string net_id_;
  bool keyed_ = false;
  model::Floor floor_ = model::Floor::kUnknown;
};

}  // namespace wilco::sdk
