"""Each stated limit filled, singly and together, inside the chart's memory and disk: scripts/test limits."""

import base64
import hashlib
import itertools
import json
import os
import re
import resource
import subprocess
import time

import grpc
import pytest

from rig import BIN, types_pb2, wait_until
from rig.load import Load

CAP = 2 << 30  # Of each pod's memory, and of control's volume.
SLOW = 300  # Seconds, for what reads or writes the whole state.
QUICK = 10  # Seconds, for a refusal.
SESSIONS, ROOMS, SESSIONS_IN_ROOM, NETS, RESTRICTIONS = 100_000, 20_000, 10_000, 256, 1_000_000


def long_ids(count, letter="p"):
    return [f"{letter}{number:063}" for number in range(count)]


def players(count, **fields):
    return [{"player": player, **fields} for player in long_ids(count)]


def largest_table(members):
    nets = [{"id": net, "name": "n" * 128, "kind": "NET_KIND_PRIVATE"} for net in long_ids(NETS, "n")]
    nets[0]["members"] = long_ids(members)
    return {"nets": nets}


def assert_refused(naming, call, **fields):
    with pytest.raises(grpc.RpcError) as refusal:
        call(timeout=QUICK, **fields)
    assert refusal.value.code().name in ("RESOURCE_EXHAUSTED", "INVALID_ARGUMENT"), refusal.value
    assert naming in refusal.value.details()


def until_refused(calls):
    """Makes each call until one meets a limit. Returns the refusal, and how many succeeded."""
    for made, call in enumerate(calls):
        try:
            call()
        except grpc.RpcError as refusal:
            assert refusal.code().name == "RESOURCE_EXHAUSTED", refusal
            return refusal.details(), made


def make_all(api, method, requests):
    requests = iter(requests)
    while calls := [api.start(method, **fields) for fields in itertools.islice(requests, 500)]:
        for call in calls:
            call.result()


def fill_rooms(cluster):
    missing = ROOMS - cluster.api.GetServer().server.rooms
    make_all(cluster.api, "CreateRoom", ({"room": room} for room in long_ids(missing, "r")))
    assert_refused("--max-rooms", cluster.api.CreateRoom, room="one-more")


def fill_sessions(cluster, spare=0):
    for number in range(SESSIONS // SESSIONS_IN_ROOM):
        count = min(SESSIONS_IN_ROOM, SESSIONS - spare - cluster.api.GetServer().server.sessions)
        cluster.api.BatchAdmitSessions(
            room=f"crowd-{number}", sessions=players(count, callsign="c" * 128, position={"x": 1}),
            timeout=SLOW)
    assert_refused("--max-sessions-per-room", cluster.api.AdmitSession, room="crowd-0",
                   session={"player": "x"})


def block_lists(cluster):
    blocked = long_ids(1000, "b")
    for room in itertools.count():
        refusal, _ = until_refused(
            lambda batch=batch: cluster.api.BatchAdmitSessions(
                room=f"blocks-{room}", timeout=SLOW,
                sessions=[{"player": f"p{batch}-{seat}", "blocked_players": blocked} for seat in range(100)])
            for batch in itertools.count())
        assert "--max-state-mib" in refusal
        if "all rooms" in refusal:
            return


def sessions(cluster):
    fill_sessions(cluster)
    assert_refused("--max-sessions", cluster.api.AdmitSession, room="one-more", session={"player": "x"})


def rooms_on_the_largest_default_nets(cluster):
    fill_rooms(cluster)
    cluster.api.SetDefaultNets(nets=largest_table(SESSIONS_IN_ROOM), timeout=SLOW)


def formations_and_memberships(cluster):
    api = cluster.api
    api.CreateRoom(room="formations")
    api.UpdateFormations(room="formations", timeout=SLOW,
                         formations=[{"id": id, "anchor": id} for id in long_ids(2 * SESSIONS_IN_ROOM, "f")])
    assert_refused("formations", api.UpdateFormations, room="formations", formations=[{"id": "one-more"}])
    api.CreateRoom(room="members", nets=largest_table(0))
    for net in long_ids(10, "n"):
        api.UpdateNetMembers(room="members", net=net, add=map(str, range(SESSIONS_IN_ROOM)), timeout=SLOW)
    assert_refused("memberships", api.UpdateNetMembers, room="members", net=net, add=["one-more"])
    assert len(api.ListNets(room="members").nets) == NETS


def net_tables(cluster):
    table = types_pb2.NetTable(**largest_table(SESSIONS_IN_ROOM))
    refusal, _ = until_refused(lambda room=room: cluster.api.CreateRoom(room=f"nets-{room}", nets=table)
                               for room in itertools.count())
    assert "--max-state-mib" in refusal


def bans(cluster):
    """Nearly all are written into a backup, which is many times quicker than a call for each."""
    backup = cluster.folder / "with-bans.backup"
    maintain(cluster, "backup", backup)
    lines = backup.read_text().splitlines()[:-1]
    for number in range(RESTRICTIONS - 1):
        ban = {"sanction": 1, "player": f"p{number}", "actor": "admin"}
        lines.append(json.dumps({"record": f"restriction\t1\t\tp{number}\t", "body": json.dumps(ban)}))
    digest = bytes(32)
    for line in lines:
        digest = hashlib.sha256(digest + line.encode()).digest()
    lines.append(json.dumps({"checksum": base64.urlsafe_b64encode(digest).decode().rstrip("=")}))
    backup.write_text("\n".join(lines) + "\n")
    restore(cluster, backup)
    cluster.api.BanPlayer(all_rooms=True, player="the-last")
    assert_refused("mutes, kicks and bans", cluster.api.BanPlayer, all_rooms=True, player="one-more")


def everything(cluster):
    cluster.api.SetDefaultNets(nets=largest_table(SESSIONS_IN_ROOM))
    fill_sessions(cluster, spare=5000)
    cluster.api.UpdateFormations(room="crowd-0", timeout=SLOW,
                                 formations=[{"id": id} for id in long_ids(2 * SESSIONS_IN_ROOM, "f")])
    cluster.api.UpdateNetMembers(room="crowd-1", net=long_ids(2, "n")[1], add=long_ids(SESSIONS_IN_ROOM))
    for room in range(4):
        cluster.api.CreateRoom(room=f"blocks-{room}")
    fill_rooms(cluster)
    block_lists(cluster)
    # A full server still takes moderation.
    assert cluster.api.BanPlayer(room="crowd-0", player=long_ids(1)[0], timeout=SLOW).sessions == 1
    cluster.api.UpdateSession(room="crowd-0", session={"player": long_ids(2)[1], "team": "t" * 64})


def peak_bytes(process):
    status = open(f"/proc/{process.popen.pid}/status").read()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) << 10


def maintain(cluster, *arguments):
    """Returns the most memory that the command took."""
    child = subprocess.Popen([BIN / "wilco-control", "--state-dir", cluster.control.state_dir, *arguments])
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    assert status == 0
    return usage.ru_maxrss << 10


def start_again(cluster):
    cluster.control.start()
    wait_until(lambda: not cluster.control.running or cluster.control.get("/readyz")[0] == 200, timeout=SLOW)
    wait_until(lambda: cluster.api.UpdateServer(timeout=SLOW).state == types_pb2.WRITE_STATE_APPLIED,
               "the relays to have the state", SLOW)


def restore(cluster, backup):
    assert cluster.control.stop() == 0
    maintain(cluster, "restore", "--overwrite", backup)
    start_again(cluster)


def contents(cluster):
    server = cluster.api.GetServer().server
    return server.rooms, server.sessions, cluster.control.metric("wilco_control_state_bytes")


@pytest.fixture(autouse=True)
def memory_cap():
    """Every process that the test starts inherits it, and fails to allocate past it."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)


@pytest.mark.parametrize("fill", [sessions, rooms_on_the_largest_default_nets, formations_and_memberships,
                                  block_lists, net_tables, bans, everything])
def test_a_full_server_restarts_and_is_restored_while_a_room_talks(cluster, fill):
    control, first = cluster.control, cluster.relay
    talk = cluster.own(Load(cluster, "squads", 1)).wait_until_measuring()
    fill(cluster)

    backup = cluster.folder / "full.backup"
    memory = {"control and its backup": peak_bytes(control) + maintain(cluster, "backup", backup)}
    filled = contents(cluster)
    control.kill()
    start_again(cluster)
    wait_until(lambda: contents(cluster) == filled, "the same contents after a restart")

    second = cluster.start_relay()
    cluster.ctl("--timeout", "50s", "relay", "drain", first.name)
    memory["first relay"] = peak_bytes(first)
    assert first.stop() == 0
    memory["restarted control"] = peak_bytes(control)
    disk = sum(file.stat().st_size for file in control.state_dir.iterdir())

    restore(cluster, backup)
    wait_until(lambda: contents(cluster) == filled, "the same contents after a restore")
    memory["second relay"] = peak_bytes(second)
    report = talk.finish()
    assert (report["lost_frames"], report["wrong_frames"]) == (0, 0) and report["frames_per_second"] > 100

    second.kill()
    second.start()
    stored = contents(cluster)[1]
    wait_until(lambda: second.get("/readyz")[0] == 200 and second.metric("wilco_relay_sessions") == stored,
               "a relay that crashed to have every session again", SLOW)
    sizes = memory | {"disk": disk}
    print(f"\n{fill.__name__}, in MiB:", {name: size >> 20 for name, size in sizes.items()})
    assert max(sizes.values()) < CAP


def test_a_full_relay_drains_in_a_third_of_the_shortest_default_timeout(cluster):
    for number in range(100):
        cluster.api.BatchAdmitSessions(room=str(number), sessions=players(SESSIONS // 100), timeout=SLOW)
    second = cluster.start_relay()
    began = time.monotonic()
    cluster.ctl("relay", "drain", cluster.relay.name)
    took = time.monotonic() - began
    print(f"\n{SESSIONS} sessions drained in {took:.1f} s")
    assert second.metric("wilco_relay_sessions") == SESSIONS and took < 10


def test_a_key_with_a_prefix_leaves_a_share_for_the_others(empty_cluster):
    cluster = empty_cluster
    cluster.start_control("--max-sessions", "900")
    cluster.start_relay()
    keys = ({"id": name, "role": "ROLE_GAME", "room_prefix": name} for name in ("greedy", "other"))
    greedy, other = (cluster.connect(key=cluster.api.CreateKey(key=key).secret) for key in keys)
    refusal, admitted = until_refused(
        lambda player=player: greedy.AdmitSession(room="greedy", session={"player": str(player)})
        for player in itertools.count())
    assert "full share" in refusal and 795 <= admitted <= 805
    other.BatchAdmitSessions(room="other", sessions=players(80))


@pytest.mark.parametrize("naming, method, fields", [
    ("64", "AdmitSession", {"session": {"player": "p" * 65}}),
    ("128", "AdmitSession", {"session": {"player": "p", "callsign": "c" * 129}}),
    ("blocked_players", "AdmitSession", {"session": {"player": "p", "blocked_players": long_ids(1001)}}),
    ("256", "KickPlayer", {"player": "p", "reason": "r" * 257}),
    ("256", "CreateRoom", {"nets": {"nets": [{"id": net} | {"kind": 1} for net in long_ids(NETS + 1)]}}),
    ("members", "CreateRoom", {"nets": largest_table(SESSIONS_IN_ROOM + 1)}),
    ("net table", "CreateRoom", {"nets": {"nets": [
        {"id": net, "kind": "NET_KIND_PRIVATE", "members": long_ids(SESSIONS_IN_ROOM)} for net in "abcd"]}}),
    ("--max-sessions-per-room", "SetRoomState", {"sessions": players(SESSIONS_IN_ROOM + 1)}),
    ("", "AdmitSession", {"request_id": "x" * ((32 << 20) + 1)}),
], ids=lambda value: value if isinstance(value, str) else "")
def test_just_past_a_limit_is_refused_and_leaves_nothing(cluster, naming, method, fields):
    assert_refused(naming, getattr(cluster.api, method), room="match", **fields)
    assert not cluster.api.ListRooms().rooms
