#pragma once

#include "services/control/app/call.h"
#include "services/control/store/store.h"

namespace wilco::control {

// A call that finds nothing to do may never have checked its room's name.
std::string audit_room(const std::string& room);
std::string audit_detail(const Message& message);
void log_audit_entry(const AuditEntry& entry);

// Answers ListAuditEntries from the database.
void serve_audit_entries(const CallPtr& call, Loop& loop, Store& store);

}  // namespace wilco::control
