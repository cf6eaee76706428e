#pragma once

#include "services/control/core/fleet_context.h"
#include "services/control/core/relay_process.h"

namespace wilco::control {

// Which relay processes there are, and which are alive.
//
// A process is attached while its stream lasts and it keeps reporting. Then it is down, and in time it is
// forgotten. It is known by its random instance number and not by its name, because two processes may have
// been given one name, and word from the second proves nothing of the first. So a name that is in use is
// refused only to a process that has never been attached. Players may depend on any other, so it must go on
// hearing from control, and is listed as NAME~INSTANCE. So is one that may still be serving when another
// takes its name.
class RelayRegistry {
 public:
  static constexpr Duration kForgetAfter = std::chrono::hours(1);

  explicit RelayRegistry(FleetContext& context);

  // The entry for the hello's process, made if need be. It is an earlier process's entry, with that one's
  // instance number, if that one can no longer be serving.
  Result<RelayProcess*> identify(const model::RelayHello& hello);
  void attach(RelayProcess& relay, const model::RelayHello& hello);
  void take_report(RelayProcess& relay, const model::RelayReport& report);
  void detach(RelayProcess& relay, bool may_be_cut_off);

  std::vector<std::string> silent_relays() const;
  // Control itself stood still, so that silence says nothing of the relays.
  void discount_pause(Duration pause);
  // Of those whose record says that they cannot be serving.
  void forget_departed();

  RelayProcess* find(const std::string& name) { return find_in(relays_, name); }
  ByName<RelayProcess>& all() { return relays_; }
  const ByName<RelayProcess>& all() const { return relays_; }
  std::vector<WorkerRef> attached_workers();

  std::size_t attached_count() const;
  std::size_t draining_count() const;  // Of those attached.
  std::size_t unreachable_worker_count() const;

 private:
  std::string free_alias(const std::string& name, std::uint64_t instance) const;
  RelayProcess& add(const std::string& name);

  FleetContext& context_;
  ByName<RelayProcess> relays_;  // Others keep pointers to these.
};

}  // namespace wilco::control
