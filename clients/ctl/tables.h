#pragma once

// Tables that more than one command prints.

#include "libs/rpc/convert.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"

namespace wilco::ctl {

void print_nets(const rpc::Repeated<v1::Net>& nets);
void print_restrictions(const rpc::Repeated<v1::Restriction>& restrictions);
void print_sessions(const v1::ListSessionsResponse& list);
void print_rooms(const v1::ListRoomsResponse& list);
void print_relays(const v1::ListRelaysResponse& list);
void print_admissions(const rpc::Repeated<v1::Admission>& admissions);

}  // namespace wilco::ctl
