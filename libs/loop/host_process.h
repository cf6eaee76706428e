#pragma once

namespace wilco::loop {

// Keeps libuv from harming the process that it runs in. Call it before libuv opens anything.
//
// POSIX: a standard descriptor that is closed would be the next one handed out. The host's own output would
// then go into our socket or file, and libuv aborts when it closes one. So each is held by a placeholder, on
// which reads or writes fail as they did before.
//
// Windows: libuv starts threads and installs handlers that it never removes, so the module is pinned in
// memory. It also changes the process's error mode and the C runtime's handler of invalid parameters, which
// are put back.
void protect_host_process();

}  // namespace wilco::loop
