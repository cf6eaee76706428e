"""Control and its relays, where names clash, addresses are dead, state is large or the network is odd."""

import contextlib
import resource
import shutil
import signal
import socket
import struct
import threading
from pathlib import Path

import pytest
import yaml

from rig.api import types_pb2
from rig.call import Call
from rig.namespaces import NEAR, WIRE, Host, private_network
from rig.process import free_port, wait_until
from rig.proxy import Proxy
from rig.services import Relay
from rig.stall import stalled_worker

APPLIED = types_pb2.WRITE_STATE_APPLIED


def rooms_on(relay):
    return relay.metric("wilco_relay_rooms")


@pytest.mark.parametrize("control_restarts", [False, True])
def test_a_ban_holds_on_both_of_two_relays_with_one_name(cluster, control_restarts):
    first = cluster.relay
    token = cluster.admit("match", "ann")
    (cluster.folder / "twin").mkdir()
    twin = cluster.own(Relay(cluster.folder / "twin", first.name, cluster.control.credentials("relay")))
    wait_until(lambda: "give each its own --name" in twin.log, "the twin to be refused")
    first.send_signal(signal.SIGSTOP)
    if control_restarts:
        cluster.control.kill()
        cluster.control.start().wait_ready()
    twin.wait_ready()
    first.send_signal(signal.SIGCONT)

    wait_until(lambda: cluster.api.BanPlayer(room="match", player="ann").state == APPLIED, "the ban")
    banned = cluster.bot(token, "--seconds", 1, connected=False)
    banned.wait()
    assert not banned.events("connected")
    assert f"listed as \"{first.name}~" in cluster.control.log


def test_a_backup_restored_twice_under_live_relays(cluster):
    control, backup = cluster.control, cluster.folder / "wilco.backup"
    cluster.admit("match", "ann")
    control.maintain("backup", backup, check=True)
    for writes in (50, 1):
        control.kill()
        shutil.rmtree(control.state_dir)
        control.maintain("restore", backup, check=True)
        control.start().wait_ready()
        wait_until(lambda: cluster.api.MutePlayer(room="match", player="ann").state == APPLIED,
                   "a write to be applied", timeout=10)
        for _ in range(writes):
            cluster.api.MutePlayer(room="match", player="ann")
        # With no rooms, nothing but its revision shows what the relay has seen.
        cluster.ctl("room", "delete", "match")


def test_default_nets_are_held_once_and_a_restarted_relay_loads_any_number_of_rooms(cluster):
    rooms, crew = 5000, [f"{number:064}" for number in range(1000)]
    for first in range(0, rooms, 250):
        for call in [cluster.api.start("CreateRoom", room=f"room-{n}") for n in range(first, first + 250)]:
            call.result()
    nets = cluster.folder / "nets.yaml"
    nets.write_text(yaml.safe_dump({"nets": [{"id": "crew", "kind": "private", "members": crew}]}))
    cluster.ctl("net", "apply", "-f", nets)
    cluster.relay.kill()
    cluster.relay.start().wait_ready()
    wait_until(lambda: rooms_on(cluster.relay) == rooms, "every room")
    assert cluster.bot(cluster.admit("room-0", crew[0])).events("connected")
    assert cluster.control.peak_mib < 200 and cluster.relay.peak_mib < 200


def test_a_stalled_worker_is_sent_a_bounded_amount_and_then_a_large_room_whole(cluster):
    relay, blocked = cluster.relay, [f"{number:064}" for number in range(1000)]
    token = cluster.admit("large", "ann")
    with stalled_worker(relay):
        sessions = [{"player": f"player-{number}", "blocked_players": blocked} for number in range(230)]
        cluster.api.BatchAdmitSessions(room="large", sessions=sessions)
        assert cluster.api.BanPlayer(room="large", player="ann").state != APPLIED
    wait_until(lambda: cluster.api.MutePlayer(room="large", player="bob").state == APPLIED, "it to catch up")
    assert relay.log.count("attached to control") > 1, "it missed feeds, so it needed a snapshot"
    assert relay.metric("wilco_relay_sessions") == len(sessions)
    banned = cluster.bot(token, "--seconds", 1, connected=False)
    banned.wait()
    assert not banned.events("connected")


def test_a_relay_with_a_stalled_worker_still_stops(cluster):
    with stalled_worker(cluster.relay) as worker:
        cluster.relay.send_signal(signal.SIGINT)
        wait_until(lambda: "zombie" in Path(f"/proc/{worker}/status").read_text(), "the relay to exit")
    assert cluster.relay.wait() == 0


def test_a_relay_at_a_dead_address_loses_its_rooms_and_is_no_target_for_a_drain(cluster, long_speech):
    with Proxy(0, tcp=False, udp=False) as nowhere:
        call = Call(cluster, long_speech)
        dead = cluster.start_relay("--advertise", nowhere.address)
        for player in [cluster.bot(cluster.admit(f"room-{n}", "cat"), connected=False) for n in range(4)]:
            player.wait_for("connected", relay=cluster.relay.name)
        wait_until(lambda: cluster.control.metric("wilco_control_unreachable_workers") == 1, "the verdict")
        assert "unreachable" in cluster.ctl("relay", "list").stdout
        assert f'players do not reach relay "{dead.name}" at {nowhere.address}' in cluster.control.log

        drain = cluster.ctl("relay", "drain", cluster.relay.name, "--wait", "1s", expect=6)
        assert "no player has reached" in drain.stdout
        assert rooms_on(cluster.relay) == 5
        assert call.seconds_unheard(cluster.relay) == 0


def test_a_relay_that_is_told_to_stop_waits_for_a_late_balancer(cluster, long_speech):
    port = free_port()
    with Proxy(port, tcp=False, udp=False) as balancer:
        call = Call(cluster, long_speech)
        successor = cluster.start_relay("--advertise", balancer.address, port=port)
        cluster.relay.send_signal(signal.SIGTERM)
        sent = cluster.relay.metric("wilco_relay_frames_out_total")
        wait_until(lambda: cluster.relay.metric("wilco_relay_frames_out_total") > sent + 400, "8 s of speech")
        balancer.udp = True
        assert cluster.relay.wait() == 0
        assert cluster.api.MutePlayer(room="match", player="eve").state == APPLIED
        assert call.seconds_unheard(successor) == 0


def test_a_drain_while_the_database_is_down_loses_nothing(empty_cluster, postgres, long_speech):
    cluster = empty_cluster
    cluster.start_control("--database", postgres.url)
    first = cluster.start_relay()
    call = Call(cluster, long_speech)
    second = cluster.start_relay()
    postgres.crash()
    wait_until(lambda: second.metric("wilco_relay_control_connected") == 0, "the lease to run out")
    assert first.stop() == 0
    assert call.seconds_unheard(second) == 0 and call.clicks() == 1


@contextlib.contextmanager
def name_server(host, records):
    """Answers every name with `records`, which maps a record's type to its data. With None it is silent."""
    def serve():
        while (request := server.recvfrom(512))[0]:
            query, client = request
            question = query[12:query.index(0, 12) + 5]
            data = records.get(struct.unpack("!H", question[-4:-2])[0])
            answer = b"\xc0\x0c" + question[-4:] + struct.pack("!IH", 60, len(data)) + data if data else b""
            header = query[:2] + struct.pack("!5H", 0x8180, 1, bool(data), 0, 0)
            server.sendto(header + question + answer, client)

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server:
        server.bind((host, 53))
        thread = threading.Thread(target=serve if records is not None else None)
        thread.start()
        try:
            yield
        finally:
            server.sendto(b"", (host, 53))
            thread.join()


@pytest.mark.parametrize("dead", ["name server", "AAAA"])
def test_a_relay_attaches_although_the_first_thing_that_it_tries_is_dead(empty_cluster, dead):
    cluster = empty_cluster
    records, resolver = {1: socket.inet_aton(NEAR)}, cluster.folder / "resolv.conf"
    servers = ["127.0.0.2", "127.0.0.3"] if dead == "name server" else ["127.0.0.3"]
    resolver.write_text("".join(f"nameserver {server}\n" for server in servers))
    with private_network(), name_server("127.0.0.2", None), name_server("127.0.0.3", records):
        if dead == "AAAA":
            records[28] = socket.inet_pton(socket.AF_INET6, "2001:db8::2")
            Host().ip(f"address add 2001:db8::1/64 dev {WIRE} nodad",
                      f"neighbour add 2001:db8::2 lladdr 02:00:00:00:00:99 dev {WIRE}")
        port = free_port()
        control = cluster.start_control("--advertise", f"control.test:{port}", host=NEAR, port=port)
        relay = Relay(cluster.folder, "relay", control.credentials("relay"))
        relay.command = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/resolv.conf && exec "$@"',
                         str(resolver), *relay.command]
        cluster.own(relay).wait_ready()


def test_a_relay_with_no_descriptor_free_survives_and_attaches_again(cluster):
    relay, control = cluster.relay, cluster.control
    limits = resource.prlimit(relay.popen.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(relay.popen.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    control.kill()
    control.start().wait_ready()
    wait_until(lambda: "no link to control" in relay.log, "the link to be missed")
    wait_until(lambda: cluster.api.GetServer().server.relays == 0, "control to answer")
    resource.prlimit(relay.popen.pid, resource.RLIMIT_NOFILE, limits)
    wait_until(lambda: cluster.api.GetServer().server.relays == 1, "the relay to attach")
    assert cluster.bot(cluster.admit("match", "ann")).events("connected")


def test_a_relay_whose_key_is_revoked_is_not_ready(cluster):
    cluster.api.RevokeKey(id="relay")
    wait_until(lambda: "revoked" in cluster.relay.get("/readyz")[1], "readiness to fail")
    assert cluster.relay.get("/readyz")[0] == 503
