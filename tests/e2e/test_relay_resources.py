"""The relay when the host runs short: a full send queue, closed ports, few descriptors."""

import contextlib
import os
import resource
import socket

from rig.namespaces import Host, private_network
from rig.process import wait_until

DROPS = "wilco_relay_drops_total"


def admit(cluster, player):
    return cluster.ctl("session", "admit", "match", player, "--team", "red").stdout


def test_datagrams_dropped_from_a_full_queue_are_counted(empty_cluster, speech_file):
    cluster = empty_cluster
    with private_network():
        cluster.start_control()
        relay = cluster.start_relay()
        listener = cluster.bot(admit(cluster, "bob"))
        cluster.bot(admit(cluster, "ann"), "--say", speech_file)
        listener.wait_for("transmission_start")
        assert relay.metric(DROPS, reason="send_failed") == 0

        # Only the relay's own datagrams meet the queue, which has room for none.
        for command in ("qdisc add dev lo root handle 1: htb", "class add dev lo classid 1:3 htb rate 1gbit",
                        "qdisc add dev lo parent 1:3 pfifo limit 0",
                        "filter add dev lo parent 1: protocol ip u32 match ip protocol 17 0xff "
                        f"match ip sport {relay.port} 0xffff flowid 1:3"):
            Host().run(f"tc {command}")
        wait_until(lambda: relay.metric(DROPS, reason="send_failed") >= 10, "the drops to be counted")


def test_a_listener_whose_port_closes_costs_the_others_nothing(cluster, speech_file):
    leaver, stayer = (cluster.bot(admit(cluster, player)) for player in ("eve", "bob"))
    leaver.kill()
    said = cluster.bot(admit(cluster, "ann"), "--say", speech_file).stats()
    stayer.wait_for("transmission_end")
    assert stayer.finish()["frames_received"] == said["frames_sent"]
    assert cluster.relay.metric(DROPS, reason="send_failed") == 0


def test_tcp_connections_leave_descriptors_for_health_and_control(cluster):
    relay, limit = cluster.relay, 256
    resource.prlimit(relay.popen.pid, resource.RLIMIT_NOFILE, (limit, limit))
    with contextlib.ExitStack() as stack:
        for _ in range(limit + 50):
            last = stack.enter_context(socket.create_connection(("127.0.0.1", relay.port)))
        last.sendall(b"\0\0")  # Not this protocol, so the relay closes it once it has taken all the others.
        with contextlib.suppress(ConnectionResetError):
            assert last.recv(1) == b""
        assert len(os.listdir(f"/proc/{relay.popen.pid}/fd")) <= limit - 60
        assert relay.get("/healthz")[0] == 200
