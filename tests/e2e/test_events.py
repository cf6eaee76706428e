"""What operators and games can see."""

import json
import subprocess

import grpc
import pytest

from rig import BIN, Process, game_pb2, speech, types_pb2, wait_until


def each_event(stream):
    for response in stream:
        yield from response.events


def kind_of(event):
    return game_pb2.EventKind.Name(event.kind).removeprefix("EVENT_KIND_")


def test_a_players_story_can_be_followed_and_resumed(cluster, tmp_path):
    start = next(cluster.api.WatchEvents()).cursor
    events = each_event(cluster.api.WatchEvents(room="match", cursor=start))
    cluster.admit("other", "eve")
    cluster.bot(cluster.admit("match", "ann", team="red"), "--say",
                speech.write_recording(tmp_path / "a.wav", 0.3))
    story = [next(events) for _ in range(7)]
    assert [kind_of(event) for event in story] == [
        "ROOM_CREATED", "JOINED", "ROOM_PLACED", "CONNECTED", "TRANSMISSION_STARTED", "TRANSMISSION_ENDED",
        "DISCONNECTED"]
    assert story[4].net == "team"

    cluster.ctl("mute", "match", "ann", "--for", "1ms", "--reason", "music")
    assert [(kind_of(event), event.reason) for event in (next(events), next(events))] == [
        ("MUTED", "music"), ("UNMUTED", "expired")]
    resumed = cluster.ctl_json("events", "match", "--cursor", story[3].cursor, "--count", 1)
    assert resumed["cursor"] == story[4].cursor


def test_wilcoctl_follows_relays_through_a_restart_and_admits_the_gap(cluster):
    command = [BIN / "wilcoctl", "--credentials", cluster.control.credentials(), "events",
               "--kind", "relay_up,relay_down", "--count", 3]
    watcher = cluster.own(Process(cluster.folder, "events", command))
    wait_until(lambda: "watching" in watcher.log)
    cluster.relay.kill()
    wait_until(watcher.stdout_path.read_text)
    cluster.control.kill()
    cluster.control.start()
    cluster.relay.start()
    assert watcher.wait() == 0
    assert [line.split()[2] for line in watcher.stdout_path.read_text().splitlines()] == [
        "relay_down", "gap", "relay_up"]


def test_a_watcher_that_does_not_read_slows_nobody_and_is_told_what_it_missed(cluster):
    stuck = cluster.connect().WatchEvents(timeout=300)
    next(stuck)
    crowd = game_pb2.BatchAdmitSessionsRequest(
        room="crowd", sessions=[{"player": f"{number:064}"} for number in range(10_000)])
    for _ in range(12):
        assert cluster.api.BatchAdmitSessions(crowd).state != types_pb2.WRITE_STATE_UNSPECIFIED
    assert any(kind_of(event) == "GAP" for event in each_event(stuck))


def test_link_quality_is_shown_for_a_connected_session(cluster):
    cluster.bot(cluster.admit("match", "ann"))
    wait_until(lambda: cluster.api.GetSession(room="match", player="ann").session.status.HasField("link"))
    assert "loss 0% up" in cluster.ctl("top", "match", "--count", 1).stdout


def test_sessions_and_rooms_expire_but_not_while_connected(empty_cluster):
    cluster = empty_cluster
    cluster.start_control("--session-ttl", "3s", env={"WILCO_ROOM_TTL": "1ms"})
    cluster.start_relay()
    cluster.bot(cluster.admit("busy", "ann"))
    token = cluster.admit("idle", "bob")
    wait_until(lambda: len(cluster.api.ListRooms().rooms) == 1)
    assert cluster.api.GetSession(room="busy", player="ann").session.status.connected
    assert cluster.bot(token, connected=False).wait() != 0


def test_lists_page_without_loss_or_repeat(cluster):
    players = [f"p{number}" for number in range(7)]
    for player in players:
        cluster.admit("match", player)
        cluster.api.MutePlayer(player=player, **({"all_rooms": True} if player < "p3" else {"room": "match"}))

    def pages(method, field, **fields):
        page = method(page_size=2, **fields)
        yield from getattr(page, field)
        if page.next_page_token:
            yield from pages(method, field, **fields | {"page_token": page.next_page_token})
    assert [each.player for each in pages(cluster.api.ListSessions, "sessions", room="match")] == players
    assert [each.player for each in pages(cluster.api.ListMutes, "mutes", room="match")] == players
    audit = pages(cluster.api.ListAuditEntries, "entries")
    assert [json.loads(entry.detail)["player"] for entry in audit] == players[::-1]
    with pytest.raises(grpc.RpcError, match="page_token"):
        cluster.api.ListRooms(page_token="?")


def test_metrics_pass_prometheus_own_check(cluster):
    cluster.admit("match", "ann")
    subprocess.run(["promtool", "check", "metrics"], input=cluster.control.get("/metrics")[1], text=True,
                   check=True)
    wait_until(lambda: cluster.control.metric("wilco_control_sessions") == 1)
    assert cluster.control.metric("wilco_control_calls_total", method="AdmitSession", code="OK") == 1
