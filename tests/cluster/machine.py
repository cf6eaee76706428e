"""The sandbox's network: this machine, and a second host from which players and their bots come."""

import subprocess

from rig import ROOT

IMAGES = ROOT / "build/cluster"
INTERNAL, EXTERNAL = "10.10.0.1", "198.51.100.1"
AS_PLAYER = ["ip", "netns", "exec", "players"]


def run(*command, input=None, check=True, timeout=400, **options):
    """Returns what it printed; with check=False, nothing if it failed."""
    done = subprocess.run([str(part) for part in command], input=input, capture_output=True, text=True,
                          timeout=timeout, **options)
    assert done.returncode == 0 or not check, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout if done.returncode == 0 else ""


def make_network():
    run("ip", "-batch", "-", input=f"""
        link add inside type veth peer name unused
        address add {INTERNAL}/24 dev inside
        link set inside up
        link set unused up
        route add default via 10.10.0.2
        netns add players
        link add outside numtxqueues 4 numrxqueues 4 type veth peer name uplink netns players
        address add {EXTERNAL}/24 dev outside
        link set outside up""")
    run("ip", "-netns", "players", "-batch", "-", input=f"""
        link set lo up
        address add 198.51.100.2/24 dev uplink
        link set uplink up
        route add default via {EXTERNAL}""")
    run("sysctl", "net.ipv4.ip_forward=1")
