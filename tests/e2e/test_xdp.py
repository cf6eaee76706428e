"""A relay that sends by AF_XDP, to ordinary sockets on another host that checks every checksum itself."""

import re
import subprocess

import pytest

from rig.namespaces import FAR, NEAR, QUEUES, WIRE, Host, lay_wire_to, private_network
from rig.process import BIN, clean_environment, free_port, wait_until

NEAR_V6, FAR_V6 = "2001:db8::1", "2001:db8::2"
NEAR_SECOND = "192.0.2.7"
BEYOND = "198.51.100.9"  # Also the far host's, but off the wire.


@pytest.fixture
def far(empty_cluster):
    with private_network() as far:
        near = Host()
        near.ip(f"address add {NEAR_V6}/64 dev {WIRE} nodad", f"address add {NEAR_SECOND}/24 dev {WIRE}")
        far.ip(f"address add {FAR_V6}/64 dev {WIRE} nodad", f"address add {BEYOND} dev lo")
        for host in (near, far):
            host.run(f"ethtool --offload {WIRE} rx off tx off")
        # It answers ARP only for the wire's own address, so a wrong next hop is not forgiven.
        far.run("sysctl net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2")
        empty_cluster.start_control(host=NEAR)
        yield far


def join(cluster, player, *flags, host):
    token = cluster.ctl("session", "admit", "match", player, "--team", "red").stdout
    return cluster.bot(token, *flags, launcher=host.launcher)


def by_xdp(relay):
    return relay.metric("wilco_relay_xdp_datagrams_out_total")


def see_a_change_through(cluster, speech_file, host):
    """The relay takes up to a second to notice one, and this call lasts longer."""
    listener = join(cluster, "bob", host=host)
    join(cluster, "ann", "--say", speech_file, host=host).stats()
    listener.finish()


def expect_whole_call(cluster, speech_file, host):
    """Returns the share of its frames that went by AF_XDP."""
    before = by_xdp(cluster.relay)
    listener = join(cluster, "bob", host=host)
    sent = join(cluster, "ann", "--say", speech_file, host=host).stats()["frames_sent"]
    listener.wait_for("transmission_end")
    assert listener.finish()["frames_received"] == sent
    assert cluster.relay.metric("wilco_relay_tcp_connections") == 0
    assert set(re.findall(r"(?:CsumErrors|HdrErrors) +(\d+)", host.run("nstat -asz"))) == {"0"}
    return (by_xdp(cluster.relay) - before) / sent


@pytest.mark.parametrize("listen, advertise", [
    (NEAR, NEAR), ("0.0.0.0", NEAR_SECOND), ("[::]", NEAR_SECOND), ("[::]", f"[{NEAR_V6}]"),
    (f"[{NEAR_V6}]", f"[{NEAR_V6}]")])
def test_each_family_is_answered_from_the_address_called(empty_cluster, far, speech_file, listen, advertise):
    port = free_port()
    empty_cluster.start_relay("--xdp", WIRE, "--advertise", f"{advertise}:{port}", host=listen, port=port)
    assert expect_whole_call(empty_cluster, speech_file, far) > 0.5


def test_it_follows_gateways_as_they_and_their_addresses_change(empty_cluster, far, speech_file):
    cluster, near = empty_cluster, Host()
    near.ip(f"route add {BEYOND} via {FAR}")
    far.ip(f"route add {NEAR} dev {WIRE} src {BEYOND}")
    cluster.start_relay("--xdp", WIRE, host=NEAR)
    assert expect_whole_call(cluster, speech_file, far) > 0.5

    def expect_voice_to_resume(change):
        change()
        see_a_change_through(cluster, speech_file, far)
        assert expect_whole_call(cluster, speech_file, far) > 0.5

    def new_card():
        far.run(f"sysctl net.ipv4.conf.{WIRE}.arp_notify=1")
        far.ip(f"link set {WIRE} address 02:00:00:00:00:99")

    def gateway_on_ipv6():
        near.ip(f"route replace {BEYOND} via inet6 {FAR_V6}",
                f"neighbour replace {FAR} lladdr 02:00:00:00:00:00 dev {WIRE}")

    expect_voice_to_resume(new_card)
    expect_voice_to_resume(gateway_on_ipv6)


def test_players_who_are_not_on_the_interface_are_served_by_the_socket(empty_cluster, far, speech_file):
    relay = empty_cluster.start_relay("--xdp", WIRE, host=NEAR)
    relay.xdp_interface = None
    assert expect_whole_call(empty_cluster, speech_file, Host()) == 0


def test_it_outlives_its_interface_being_made_anew(empty_cluster, far, speech_file):
    relay = empty_cluster.start_relay("--xdp", WIRE, host=NEAR)
    listener = join(empty_cluster, "bob", host=far)
    talker = join(empty_cluster, "ann", "--say", speech_file, host=Host())
    wait_until(lambda: by_xdp(relay) > 10)
    Host().ip(f"link delete {WIRE}")
    lay_wire_to(far)
    talker.finish()
    listener.finish()
    see_a_change_through(empty_cluster, speech_file, far)
    assert expect_whole_call(empty_cluster, speech_file, far) > 0.5


def test_relays_share_an_interface_and_one_that_is_killed_can_start_again(empty_cluster, far):
    empty_cluster.start_relay("--xdp", WIRE, host=NEAR, workers=QUEUES - 1)
    last = empty_cluster.start_relay("--xdp", WIRE, host=NEAR)
    last.kill()
    last.start().wait_ready()


def test_where_it_cannot_start_it_says_why_and_exits(empty_cluster, far):
    Host().ip("link add idle type veth peer small mtu 1200", "link set small up")
    for launcher, flags, cause in [
        ("", "--xdp eth9", '"eth9": there is no such interface'),
        ("", "--xdp an-interface-with-far-too-long-a-name", "there is no such interface"),
        ("", "--xdp lo", "not an Ethernet interface"),
        ("", "--xdp idle", "is down"),
        ("", "--xdp small", "MTU is 1200, and must be at least 1248"),
        ("setpriv --bounding-set -net_raw", f"--xdp {WIRE}", "CAP_NET_RAW"),
        ("prlimit --memlock=65536 setpriv --bounding-set -ipc_lock", f"--xdp {WIRE}", "CAP_IPC_LOCK"),
        ("", f"--xdp {WIRE} --workers {QUEUES + 1}", f"none of the {QUEUES} is free"),
    ]:
        done = subprocess.run(
            [*launcher.split(), BIN / "wilco-relay", *flags.split(), "--listen", f"{NEAR}:0",
             "--metrics-listen", "127.0.0.1:0", "--credentials", empty_cluster.control.credentials("relay")],
            capture_output=True, text=True, env=clean_environment(), timeout=30)
        assert done.returncode == 1 and cause in done.stderr, done.stderr
