"""Several controls on PostgreSQL, and moving the database."""

import signal
import subprocess
import time

import grpc
import pytest
import yaml

from rig import BIN, free_port, game_pb2, types_pb2, wait_until
from rig.background import Conversations, Writers
from rig.proxy import Proxy


def leads(control):
    return control.metric("wilco_control_leader") == 1


@pytest.fixture
def replicated(postgres, empty_cluster):
    """Two replicas, of which the first leads, and a relay that knows both."""
    ports = free_port(), free_port()
    advertise = ",".join(f"127.0.0.1:{port}" for port in ports)
    for port in ports:
        empty_cluster.start_control("--database", postgres.url, "--advertise", advertise, port=port)
    empty_cluster.start_relay()
    return empty_cluster


def maintain(state_dir, *arguments):
    return subprocess.run(
        [BIN / "wilco-control", "--state-dir", state_dir, *arguments], capture_output=True, text=True)


def test_a_follower_forwards_calls_streams_and_refusals(replicated):
    leader, follower = replicated.controls
    assert leader.credentials().read_text() == follower.credentials().read_text()
    api = replicated.connect(address=follower.address)
    watched = api.WatchEvents(kinds=["EVENT_KIND_JOINED"])
    next(watched)
    assert api.AdmitSession(room="match", session={"player": "ann", "position": {}}).token
    assert next(watched).events[0].player == "ann"
    batch = game_pb2.StreamPositionsRequest(room="match", positions=[{"player": "ann", "x": 5}])
    assert list(api.StreamPositions(iter([batch] * 100)))[-1].accepted == 100
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        replicated.connect(address=follower.address, key="").GetServer()

    through_follower = replicated.folder / "through-follower.yaml"
    credentials = yaml.safe_load(leader.credentials("relay").read_text())
    through_follower.write_text(yaml.safe_dump(credentials | {"address": follower.address}))
    replicated.start_relay(credentials=through_follower)
    assert api.GetServer().server.relays == 2 and not leads(follower)


def test_killing_the_leader_loses_no_write_and_no_frame(replicated):
    leader, follower = replicated.controls
    conversations = Conversations(replicated)
    apis = [replicated.connect(address=control.address) for control in replicated.controls]
    with Writers(apis) as writers:
        writers.wait_for_more()
        killed_at = time.monotonic()
        leader.kill()
        wait_until(lambda: leads(follower))
        writers.wait_for_more()
        writing_again = time.monotonic() - killed_at
    print(f"writes succeed again in {writing_again:.2f} s")
    assert writing_again < 5
    replicated.ctl("mute", "match", "nobody")
    conversations.assert_no_frame_was_lost()
    assert not writers.lost(apis[1])


def test_a_leader_that_was_frozen_writes_nothing_of_its_own(replicated):
    leader, follower = replicated.controls
    old, new = (replicated.connect(address=control.address) for control in replicated.controls)
    conversations = Conversations(replicated)
    with Writers([old, old]) as writers:
        writers.wait_for_more()
        leader.send_signal(signal.SIGSTOP)
        wait_until(lambda: leads(follower))
        new.MutePlayer(room="match", player="nobody")
        leader.send_signal(signal.SIGCONT)
        wait_until(lambda: not leads(leader))
        writers.wait_for_more()
    assert not writers.lost(new)
    conversations.assert_no_frame_was_lost()

    # A write behind the new leader's back would be in the database but not in its memory.
    in_memory = new.GetServer().server.sessions
    follower.stop()
    wait_until(lambda: leads(leader))
    assert old.GetServer().server.sessions == in_memory
    assert [mute.player for mute in old.ListMutes().mutes] == ["nobody"]


def test_a_leader_cut_off_from_the_database_gives_way_and_forwards(postgres, empty_cluster):
    cluster = empty_cluster
    with Proxy(postgres.port) as wire:
        ports = free_port(), free_port()
        advertise = ",".join(f"127.0.0.1:{port}" for port in ports)
        through_wire = postgres.url.replace(str(postgres.port), str(wire.port))
        follower, leader = (cluster.start_control("--database", url, "--advertise", advertise, port=port)
                            for url, port in zip((postgres.url, through_wire), ports))
        # The one that started second knows of the other for certain, so it is to lead.
        follower.stop()
        wait_until(lambda: leads(leader))
        follower.start().wait_ready()
        cluster.start_relay()
        conversations = Conversations(cluster)
        with Writers([cluster.connect(address=leader.address)]) as writers:
            writers.wait_for_more()
            wire.tcp = False
            wait_until(lambda: leads(follower) and not leads(leader), "the lead to pass")
            writers.wait_for_more()
        assert not writers.lost(cluster.connect(address=follower.address))
        conversations.assert_no_frame_was_lost()


def test_without_the_database_voice_and_positions_go_on_and_writes_fail_clearly(replicated, postgres):
    conversations = Conversations(replicated)
    api = replicated.api
    postgres.crash()
    assert "database is unavailable" in replicated.ctl("--timeout", "1s", "mute", "match", "ann",
                                                       expect=5).stderr
    assert not api.ListMutes().mutes and not api.GetServer().server.database_available

    sent = replicated.control.metric("wilco_control_positions_sent_total")
    batch = game_pb2.StreamPositionsRequest(room="match", positions=[{"player": "dan", "x": 50}])
    list(api.StreamPositions(iter([batch])))
    wait_until(lambda: replicated.control.metric("wilco_control_positions_sent_total") > sent)
    wait_until(lambda: replicated.relay.metric("wilco_relay_control_connected") == 0, "the lease to lapse")

    postgres.start()
    wait_until(lambda: replicated.relay.metric("wilco_relay_control_connected") == 1)
    replicated.ctl("mute", "match", "nobody")
    assert [mute["player"] for mute in replicated.ctl_json("mutes")["mutes"]] == ["nobody"]
    conversations.assert_no_frame_was_lost()


def test_moving_from_sqlite_to_postgresql_drops_nobody(postgres, cluster, tmp_path):
    conversations = Conversations(cluster)
    cluster.ctl("ban", "--all-rooms", "eve")
    control, backup = cluster.control, tmp_path / "wilco.backup"
    assert control.stop() == 0
    assert maintain(control.state_dir, "backup", backup).returncode == 0
    assert maintain(control.state_dir, "--database", postgres.url, "restore", backup).returncode == 0
    control.command += ["--database", postgres.url]
    control.start().wait_ready()

    assert "give its --database" in maintain(control.state_dir, "backup", backup).stderr
    assert "give its --database" in maintain(control.state_dir).stderr
    assert "banned" in cluster.ctl("session", "admit", "match", "eve", expect=4).stderr
    assert cluster.api.ListAuditEntries().entries[0].action == "BanPlayer"
    assert "stop every replica" in maintain(control.state_dir, "--database", postgres.url, "restore",
                                            backup).stderr
    wait_until(lambda: cluster.api.UpdateRoom(room="match").state == types_pb2.WRITE_STATE_APPLIED)
    conversations.assert_no_frame_was_lost()


def test_a_failure_to_connect_names_its_cause_and_not_the_password(postgres, tmp_path):
    url = f"postgresql://wilco:hunter2@127.0.0.1:{postgres.port}/absent"
    done = maintain(tmp_path, "--database", url)
    assert done.returncode == 1 and '"absent" does not exist' in done.stderr and "hunter2" not in done.stderr


def test_restoring_an_old_backup_outranks_what_relays_have_seen_since(cluster, tmp_path):
    control, backup = cluster.control, tmp_path / "wilco.backup"
    ann = cluster.bot(cluster.admit("match", "ann"))
    assert maintain(control.state_dir, "backup", backup).returncode == 0
    assert backup.stat().st_mode & 0o777 == 0o600
    control.stop()
    control.start().wait_ready()
    bob = cluster.bot(cluster.admit("later", "bob"))
    assert "in use" in maintain(control.state_dir, "restore", backup).stderr
    control.stop()
    assert "--overwrite" in maintain(control.state_dir, "restore", backup).stderr
    assert maintain(control.state_dir, "restore", "--overwrite", backup).returncode == 0
    control.start().wait_ready()

    bob.wait_for("disconnected", reason="room_closed")
    cluster.bot(cluster.admit("later", "bob"))
    assert ann.running and not ann.events("disconnected")
