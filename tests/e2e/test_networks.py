"""Real sockets on awkward networks. tests/sim has those that need a bad link."""

import socket
import subprocess
import time

import pytest

from rig.process import free_port, wait_until
from rig.proxy import Proxy


def expect_whole_call(cluster, speech_file, talker_token, listener):
    heard_before = len(listener.events("transmission_end"))
    sent = cluster.bot(talker_token, "--say", speech_file).stats()["frames_sent"]
    listener.wait_for("transmission_end", heard_before + 1)
    return sent


def start_behind(cluster, proxy):
    cluster.start_control()
    relay = cluster.start_relay("--advertise", proxy.address)
    proxy.target = ("127.0.0.1", relay.port)
    return relay


def test_with_udp_blocked_voice_takes_tcp_and_later_returns(empty_cluster, speech_file):
    cluster = empty_cluster
    with Proxy(0, udp=False) as firewall:
        relay = start_behind(cluster, firewall)
        listener = cluster.bot(cluster.admit("match", "bob", team="red"))
        talker = cluster.admit("match", "ann", team="red")
        sent = expect_whole_call(cluster, speech_file, talker, listener)
        assert relay.metric("wilco_relay_tcp_connections") >= 1

        firewall.udp = True
        wait_until(lambda: relay.metric("wilco_relay_tcp_connections") == 0, "the return to UDP")
        firewall.tcp = False
        sent += expect_whole_call(cluster, speech_file, talker, listener)
        assert listener.finish()["frames_received"] == sent
        assert len(listener.events("connected")) == 1


def test_a_player_on_ipv6_hears_one_on_ipv4(empty_cluster, speech_file):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("NOT RUN: this machine has no IPv6 loopback")
    cluster = empty_cluster
    cluster.start_control()
    port = free_port()

    def start_relay_advertising(host):
        return cluster.start_relay("--advertise", f"{host}:{port}", host="[::]", port=port, name="both")

    # A token keeps the address that it was made with, and the relay listens on both families.
    relay = start_relay_advertising("[::1]")
    over_v6 = cluster.admit("match", "bob", team="red")
    relay.kill()
    start_relay_advertising("127.0.0.1")
    listener = cluster.bot(over_v6)
    sent = expect_whole_call(cluster, speech_file, cluster.admit("match", "ann", team="red"), listener)
    with open(f"/proc/{listener.popen.pid}/net/udp6") as sockets:
        assert f"01000000:{port:04X} 01" in sockets.read()
    assert listener.finish()["frames_received"] == sent


@pytest.mark.parametrize("live_host", ["127.0.0.1", "[::1]"])
def test_a_name_works_with_one_family_dead(empty_cluster, tmp_path, live_host):
    cluster = empty_cluster
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.1 relay.test\n::1 relay.test\n")
    cluster.start_control()
    port = free_port()
    cluster.start_relay("--advertise", f"relay.test:{port}", host=live_host, port=port)
    script = f'mount --bind {hosts} /etc/hosts && exec "$@"'
    with_hosts = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-"]
    if subprocess.run([*with_hosts, "true"]).returncode != 0:
        pytest.skip("NOT RUN: this machine allows no user namespaces")
    cluster.bot(cluster.admit("match", "ann"), launcher=with_hosts)


def test_a_wildcard_is_never_advertised(empty_cluster):
    cluster = empty_cluster
    cluster.start_control()
    relay = cluster.start_relay(host="0.0.0.0")
    listed = cluster.ctl("relay", "list").stdout
    assert f":{relay.port}" in listed and "0.0.0.0" not in listed


def test_a_listener_who_vanishes_costs_the_others_nothing(cluster, speech_file):
    gone, listener = (cluster.bot(cluster.admit("match", player, team="red")) for player in ("eve", "bob"))
    gone.kill()
    sent = expect_whole_call(cluster, speech_file, cluster.admit("match", "ann", team="red"), listener)
    assert listener.finish()["frames_received"] == sent


def test_idle_and_dripping_tcp_connections_are_bounded(cluster):
    relay = cluster.relay
    idle = [socket.create_connection(("127.0.0.1", relay.port)) for _ in range(700)]
    dripping = idle[-1]
    assert idle[0].recv(1) == b"", "the oldest makes way"
    assert relay.metric("wilco_relay_tcp_connections") <= 512
    dripping.sendall(b"\x04\x00")
    with pytest.raises(OSError):
        for _ in range(300):
            dripping.sendall(b"x")
            time.sleep(0.1)
    wait_until(lambda: relay.metric("wilco_relay_tcp_connections") == 0, "the rest to be closed")
    for connection in idle:
        connection.close()
