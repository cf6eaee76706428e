#pragma once

#include "services/control/app/call.h"
#include "services/control/store/store.h"

namespace wilco::control {

std::string audit_detail(const Message& message);
void log_audit_entry(const AuditEntry& entry);

// Answers ListAuditEntries from the database.
void serve_audit_entries(const CallPtr& call, CompletionLoop& loop, Store& store);

}  // namespace wilco::control
