import contextlib
import ctypes
import os
import subprocess

import pytest

from .process import wait_until

CLONE_NEWNET = 0x40000000
NEAR, FAR = "192.0.2.1", "192.0.2.2"


class FarHost:
    """A second host on the private network, at FAR."""

    def __init__(self, process_id):
        self.launcher = ["nsenter", f"--net=/proc/{process_id}/ns/net"]

    def ip(self, command):
        subprocess.run([*self.launcher, "ip", *command.split()], check=True)

    def go_silent(self):
        """With no address it drops all that comes, and says nothing."""
        self.ip("address flush dev far")


@contextlib.contextmanager
def private_network():
    """Moves this thread, and so what it starts, to a network of its own at NEAR. gRPC's threads stay behind,
    so use wilcoctl."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as home:
        if libc.unshare(CLONE_NEWNET) != 0:
            pytest.skip("NOT RUN: making a network namespace needs root")
        holder = subprocess.Popen(["unshare", "--net", "sleep", "600"])
        try:
            own = os.readlink("/proc/thread-self/ns/net")
            wait_until(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != own)
            for command in ("link set lo up", f"link add near type veth peer name far netns {holder.pid}",
                            f"address add {NEAR}/24 dev near", "link set near up"):
                subprocess.run(["ip", *command.split()], check=True)
            far = FarHost(holder.pid)
            for command in ("link set lo up", f"address add {FAR}/24 dev far", "link set far up"):
                far.ip(command)
            yield far
        finally:
            holder.kill()
            holder.wait()
            libc.setns(home.fileno(), CLONE_NEWNET)
