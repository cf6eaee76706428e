import contextlib
import ctypes
import os
import subprocess

import pytest

from .process import PORTS, wait_until

CLONE_NEWNET = 0x40000000
NEAR, FAR = "192.0.2.1", "192.0.2.2"
WIRE = "wire"  # What each host calls its end of the veth.
QUEUES = 8
NEW_WIRE = f"link add {WIRE} numtxqueues {QUEUES} numrxqueues {QUEUES} type veth peer"

_libc = ctypes.CDLL(None, use_errno=True)


class Host:
    """A network namespace: by default, this thread's."""

    def __init__(self, process_id=None):
        self.process_id = process_id
        self.launcher = ["nsenter", f"--net=/proc/{process_id}/ns/net"] if process_id else []

    def run(self, command):
        done = subprocess.run([*self.launcher, *command.split()], capture_output=True, text=True)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    def ip(self, *commands):
        for command in commands:
            self.run(f"ip {command}")

    def go_silent(self):
        """With no address it drops all that comes, and says nothing."""
        self.ip(f"address flush dev {WIRE}")


def lay_wire_to(far):
    Host().ip(f"{NEW_WIRE} name {WIRE} netns {far.process_id}")
    for host, address in ((Host(), NEAR), (far, FAR)):
        host.ip("link set lo up", f"address add {address}/24 dev {WIRE}", f"link set {WIRE} up")


def _leave_the_network():
    if _libc.unshare(CLONE_NEWNET) != 0:
        pytest.skip("NOT RUN: making a network namespace needs root")
    Host().ip("link set lo up")


@contextlib.contextmanager
def private_network():
    """Moves this thread, and so what it starts, to a network of its own at NEAR, and gives the Host at FAR.
    gRPC's threads stay behind, so use wilcoctl."""
    with open("/proc/thread-self/ns/net") as home:
        _leave_the_network()
        holder = subprocess.Popen(["unshare", "--net", "sleep", "600"])
        try:
            own = os.readlink("/proc/thread-self/ns/net")
            wait_until(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != own)
            far = Host(holder.pid)
            lay_wire_to(far)
            yield far
        finally:
            holder.kill()
            holder.wait()
            _libc.setns(home.fileno(), CLONE_NEWNET)


def route_loopback_through_a_wire():
    """Moves this thread for good to a network where UDP from a relay's port to 127.0.0.1 leaves by WIRE and
    comes back in at its other end. Any test can then run with relays that send by AF_XDP."""
    _leave_the_network()
    host, other_end = Host(), "02:00:00:00:00:02"
    for setting in ("route_localnet", "accept_local"):
        host.run(f"sysctl net.ipv4.conf.all.{setting}=1")
    host.ip(f"{NEW_WIRE} name back address {other_end}", "link set back up", f"link set {WIRE} up",
            f"address add {NEAR}/24 dev {WIRE}", f"address add {NEAR}/32 dev back",
            f"neighbour add {FAR} lladdr {other_end} dev {WIRE}", f"route add default via {FAR} table 100",
            "rule add priority 2 lookup local", "rule delete priority 0",
            f"rule add priority 1 iif lo ipproto udp sport {PORTS[0]}-{PORTS[-1]} lookup 100")
    for end in (WIRE, "back"):
        host.run(f"ethtool --offload {end} rx off tx off")
