"""One caller's excess costs control little memory, and other callers nothing."""

import resource
import socket
import time
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
import yaml

from rig import game_pb2, wait_until

BATCH = "/wilco.v1.GameService/BatchAdmitSessions"
HEALTH = "/grpc.health.v1.Health/Check"
MIB = 1 << 20


@pytest.fixture
def control(empty_cluster):
    return empty_cluster.start_control()


def key_of(control, role):
    return [("authorization", "Bearer " + yaml.safe_load(control.credentials(role).read_text())["key"])]


def empty_sessions(mib):
    one = game_pb2.BatchAdmitSessionsRequest(sessions=[{}]).SerializeToString()
    room = game_pb2.BatchAdmitSessionsRequest(room="match").SerializeToString()
    return room + one * (mib * MIB // len(one))


def hold_connections(stack, port, count, host="127.0.0.1"):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2 * count)), hard))
    for _ in range(count):
        stack.enter_context(socket.create_connection((host, port), timeout=10))


@pytest.mark.parametrize("compression", [None, grpc.Compression.Gzip])
def test_a_batch_of_empty_sessions_is_refused_in_little_memory(empty_cluster, control, compression):
    before = control.peak_mib
    with pytest.raises(grpc.RpcError, match="too many sessions"):
        empty_cluster.api.channel.unary_unary(BATCH)(
            empty_sessions(4), metadata=key_of(control, "game"), compression=compression, timeout=30)
    assert control.peak_mib - before < 40


@pytest.mark.parametrize("path, role, count, mib", [
    (BATCH, "game", 24, 31), (HEALTH, None, 24, 31), (HEALTH, None, 1, 700),
], ids=["many", "many with no key", "one far over the limit"])
def test_large_requests_take_bounded_memory_while_they_arrive(empty_cluster, control, path, role, count, mib):
    request = b"\x07" * (mib * MIB)
    send = empty_cluster.connect().channel.unary_unary(path)
    calls = [send.future(request, metadata=role and key_of(control, role), timeout=60) for _ in range(count)]
    empty_cluster.api.MutePlayer(all_rooms=True, player="ann")
    assert {call.code().name for call in calls} <= {"RESOURCE_EXHAUSTED", "UNAVAILABLE", "INVALID_ARGUMENT"}
    assert control.peak_mib < 450


@pytest.mark.parametrize("listen, host", [("127.0.0.1", "127.0.0.1"), ("[::1]", "::1")])
def test_control_accepts_callers_however_many_connections_are_idle(empty_cluster, listen, host):
    addresses = Path("/proc/net/if_inet6")
    if host == "::1" and not (addresses.exists() and " lo" in addresses.read_text()):
        pytest.skip("NOT TESTED: this machine has no IPv6")
    control = empty_cluster.start_control(host=listen)
    resource.prlimit(control.popen.pid, resource.RLIMIT_NOFILE, (256, 256))
    watched = empty_cluster.connect("game").WatchEvents()
    next(watched)
    with ExitStack() as stack:
        hold_connections(stack, control.port, 400, host)
        empty_cluster.connect().MutePlayer(all_rooms=True, player="ann", timeout=8)
        assert next(watched).events[0].player == "ann"
    empty_cluster.connect().GetServer(timeout=8)
    assert "--max-connections" in control.log


def test_control_accepts_again_once_it_has_descriptors(empty_cluster, control):
    limits = resource.prlimit(control.popen.pid, resource.RLIMIT_NOFILE)
    check = empty_cluster.api.channel.unary_unary(HEALTH)
    serving = check(b"")
    resource.prlimit(control.popen.pid, resource.RLIMIT_NOFILE, (4, limits[1]))
    with socket.create_connection(("127.0.0.1", control.port)):
        wait_until(lambda: check(b"") != serving, "health to fail", timeout=5)
        resource.prlimit(control.popen.pid, resource.RLIMIT_NOFILE, limits)
        wait_until(lambda: check(b"") == serving)
    empty_cluster.connect().GetServer()
    control.wait_ready()


@pytest.mark.parametrize("service", ["control", "relay"])
def test_idle_connections_do_not_block_the_metrics_port(cluster, service):
    service = getattr(cluster, service)
    with ExitStack() as stack:
        hold_connections(stack, service.metrics_port, 20)
        started = time.monotonic()
        assert service.get("/healthz")[0] == 200
        hold_connections(stack, service.metrics_port, 300)
        assert service.get("/healthz")[0] == 200
        assert time.monotonic() - started < 4


def test_a_keys_watchers_are_bounded_and_leave_room_for_others(empty_cluster, control):
    game = empty_cluster.connect("game")
    watchers = [game.WatchEvents() for _ in range(256)]
    for watcher in watchers:
        next(watcher)
    with pytest.raises(grpc.RpcError, match="--max-watchers-per-key"):
        next(game.WatchEvents())
    watchers += [game.WatchEvents(room="match"), empty_cluster.api.WatchEvents()]
    for watcher in watchers[-2:]:
        next(watcher)
    game.MutePlayer(all_rooms=True, player="ann")
    assert all(next(watcher).events[0].player == "ann" for watcher in watchers)

    watchers[0].cancel()

    def can_watch():
        try:
            return next(game.WatchEvents())
        except grpc.RpcError:
            return None
    wait_until(can_watch)


def test_a_keys_streams_do_not_shut_out_its_writes(empty_cluster):
    empty_cluster.start_control("--max-calls-per-key", 3)
    game = empty_cluster.connect("game")
    watchers = [game.WatchEvents(room=room) for room in "abc"]
    assert all(next(watcher) for watcher in watchers)
    with pytest.raises(grpc.RpcError, match="--max-calls-per-key"):
        next(game.WatchEvents(room="d"))
    game.MutePlayer(all_rooms=True, player="ann")


def test_a_key_with_much_queued_does_not_hold_up_another(cluster):
    blocked = [f"{number:064}" for number in range(100)]
    cluster.api.BatchAdmitSessions(
        room="match", sessions=[{"player": str(number), "blocked_players": blocked} for number in range(200)])
    send = cluster.connect("game").channel.unary_unary("/wilco.v1.GameService/ListSessions", None, len)
    request = game_pb2.ListSessionsRequest(room="match").SerializeToString()
    queued = [send.future(request, metadata=key_of(cluster.control, "game"), timeout=120) for _ in range(600)]
    queued[0].result()
    cluster.api.MutePlayer(all_rooms=True, player="ann")
    assert sum(call.done() for call in queued) < 300
    assert cluster.control.peak_mib < 300
    for call in queued:
        call.cancel()


@pytest.mark.parametrize("through_follower", [False, True])
def test_replies_that_a_key_does_not_read_are_bounded(postgres, empty_cluster, through_follower):
    cluster = empty_cluster
    controls = [cluster.start_control("--database", postgres.url) for _ in range(1 + through_follower)]
    members = [f"{number:064}" for number in range(1000)]
    cluster.api.SetDefaultNets(nets={"nets": [
        {"id": f"n{number}", "kind": "NET_KIND_PRIVATE", "members": members} for number in range(14)]})
    trusted = grpc.ssl_channel_credentials((controls[0].state_dir / "ca.pem").read_bytes())
    small_window = [("grpc.http2.bdp_probe", 0), ("grpc.enable_http_proxy", 0)]
    before = controls[-1].peak_mib
    with grpc.secure_channel(controls[-1].address, trusted, small_window) as channel:
        # As a stream, a reply is read only when it is asked for.
        ask = channel.unary_stream("/wilco.v1.AdminService/ListDefaultNets")
        viewer = cluster.api.CreateKey(key={"id": "viewer", "role": "ROLE_VIEWER"}).secret
        unread = [ask(b"", metadata=[("authorization", f"Bearer {viewer}")]) for _ in range(400)]
        wait_until(lambda: controls[-1].metric("wilco_control_calls_total", method="ListDefaultNets"),
                   "control to give up on some")
        assert cluster.connect(address=controls[-1].address).ListDefaultNets().nets
        assert controls[-1].peak_mib - before < 200
        for call in unread:
            call.cancel()
