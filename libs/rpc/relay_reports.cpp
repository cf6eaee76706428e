#include <algorithm>

#include "libs/rpc/convert.h"
#include "libs/rpc/relay_fields.h"
#include "libs/rpc/relay_messages.h"

namespace wilco::rpc {
namespace {

void held_to(const std::vector<model::HeldRoom>& rooms, Repeated<v1::HeldRoom>& out) {
  for (const model::HeldRoom& room : rooms) {
    v1::HeldRoom& held = *out.Add();
    held.set_room(room.room);
    held.set_worker(room.worker);
    held.set_epoch(static_cast<std::uint64_t>(room.epoch));
  }
}

std::vector<model::HeldRoom> held_from(const Repeated<v1::HeldRoom>& rooms) {
  std::vector<model::HeldRoom> held;
  for (const v1::HeldRoom& room : rooms)
    held.push_back({room.room(), room.worker(), model::Epoch{room.epoch()}});
  return held;
}

}  // namespace

v1::AttachRequest to_proto(const model::RelayHello& hello) {
  v1::AttachRequest request;
  v1::RelayHello& out = *request.mutable_hello();
  out.set_name(hello.name);
  out.set_instance(hello.instance);
  out.set_region(hello.region);
  for (const auto& addresses : hello.workers)
    addresses_to(addresses, *out.add_workers()->mutable_addresses());
  held_to(hello.rooms, *out.mutable_rooms());
  out.set_draining(hello.draining);
  out.set_takes_memberships(hello.takes_memberships);
  out.set_extended(hello.extended);
  out.set_last_revision(static_cast<std::uint64_t>(hello.last_revision));
  out.set_name_was_refused(hello.name_was_refused);
  return request;
}

Result<model::RelayHello> from_proto(const v1::RelayHello& hello) {
  model::RelayHello out{.name = hello.name(),
                        .instance = hello.instance(),
                        .region = hello.region(),
                        .rooms = held_from(hello.rooms()),
                        .draining = hello.draining(),
                        .takes_memberships = hello.takes_memberships(),
                        .extended = hello.extended(),
                        .last_revision = model::Revision{hello.last_revision()},
                        .name_was_refused = hello.name_was_refused()};
  for (const v1::Addresses& worker : hello.workers()) {
    WILCO_TRY(addresses_from(worker.addresses(), out.workers.emplace_back()));
  }
  return out;
}

v1::AttachRequest to_proto(const model::RelayReport& report) {
  v1::AttachRequest request;
  v1::RelayReport& out = *request.mutable_report();
  out.set_applied(static_cast<std::uint64_t>(report.applied));
  for (const model::WorkerLoad& load : report.workers) {
    v1::WorkerLoad& worker = *out.add_workers();
    worker.set_busy(load.busy);
    worker.set_connections(load.connections);
    worker.set_full(load.full);
    worker.set_stalled(load.stalled);
    worker.set_hellos(load.hellos);
    worker.set_uplinks(load.uplinks);
  }
  for (const model::SessionEvent& event : report.events) {
    v1::SessionEvent& sent = *out.add_events();
    sent.set_kind(static_cast<std::uint32_t>(event.kind));
    sent.set_session(std::string(as_text(event.session.bytes)));
    sent.set_epoch(static_cast<std::uint64_t>(event.epoch));
    sent.set_net(static_cast<std::uint32_t>(event.net));
    if (event.kind == model::SessionEvent::Kind::kLinkQuality)
      to_proto(event.quality, *sent.mutable_quality());
  }
  held_to(report.released, *out.mutable_released());
  out.set_draining(report.draining);
  held_to(report.stranded, *out.mutable_stranded());
  assign(*out.mutable_redirected(), report.redirected);
  return request;
}

model::RelayReport from_proto(const v1::RelayReport& report) {
  using Kind = model::SessionEvent::Kind;
  model::RelayReport out{.applied = model::Revision{report.applied()},
                         .released = held_from(report.released()),
                         .draining = report.draining(),
                         .stranded = held_from(report.stranded()),
                         .redirected = to_vector(report.redirected())};
  for (const v1::WorkerLoad& load : report.workers()) {
    const float busy = load.busy() > 0 ? std::min(load.busy(), 1.0F) : 0;
    out.workers.push_back(
        {busy, load.connections(), load.full(), load.stalled(), load.hellos(), load.uplinks()});
  }
  for (const v1::SessionEvent& event : report.events()) {
    if (event.kind() > static_cast<std::uint32_t>(Kind::kLinkQuality)) continue;
    out.events.push_back({static_cast<Kind>(event.kind()), session_id_from(event.session()),
                          model::Epoch{event.epoch()}, model::NetKey{event.net()},
                          from_proto(event.quality())});
  }
  return out;
}

}  // namespace wilco::rpc
