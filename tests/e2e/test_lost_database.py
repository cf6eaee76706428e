"""A database that is gone, emptied, swapped or rolled back, under a control that runs or that starts."""

import shutil
import signal
import sqlite3
from contextlib import closing

import grpc
import pytest

from rig import wait_until
from rig.background import Conversations


def code_of(call, **fields):
    try:
        call(**fields)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def banned(api):
    return [ban.player for ban in api.ListBans().bans]


def moderate(cluster):
    cluster.api.BanPlayer(all_rooms=True, player="eve")
    cluster.api.RevokeKey(id="game")


def wait_until_writable(cluster):
    wait_until(lambda: code_of(cluster.api.UpdateServer) == "OK", "writes to succeed")


def assert_moderation_holds(cluster):
    assert banned(cluster.api) == ["eve"]
    assert code_of(cluster.connect("game").ListRooms) == "UNAUTHENTICATED"


def assert_noticed(cluster, cause):
    assert code_of(cluster.api.MutePlayer, all_rooms=True, player="ann") == "UNAVAILABLE"
    wait_until(lambda: cause in cluster.control.log, cause, timeout=5)
    wait_until(lambda: cluster.control.metric("wilco_control_database_lost") == 1)
    with pytest.raises(grpc.RpcError, match=cause):
        cluster.api.MutePlayer(all_rooms=True, player="ann")
    assert cluster.control.get("/healthz")[0] == 200, "a restart would lose the only good copy"
    assert_moderation_holds(cluster)


def snapshot(database, copy):
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)


def test_an_empty_postgresql_stops_writes_but_not_voice_until_a_restore(postgres, empty_cluster, tmp_path):
    cluster, backup = empty_cluster, tmp_path / "backup"
    postgres.sql("CREATE DATABASE wilco")
    leader, follower = (cluster.start_control("--database", postgres.url_of("wilco")) for _ in range(2))
    cluster.start_relay()
    conversations = Conversations(cluster)
    assert leader.maintain("backup", backup).returncode == 0
    moderate(cluster)

    postgres.sql("DROP DATABASE wilco WITH (FORCE)", "CREATE DATABASE wilco")
    assert_noticed(cluster, "is empty")
    assert banned(cluster.connect(address=follower.address)) == ["eve"]
    assert postgres.sql("SELECT COUNT(to_regclass('wilco_lease'))", database="wilco") == "0"

    assert leader.maintain("restore", backup).returncode == 0
    wait_until_writable(cluster)
    assert follower.stop() == 0 and leader.stop() == 0
    leader.start().wait_ready()
    assert_moderation_holds(cluster)
    conversations.assert_no_frame_was_lost()


def test_a_postgresql_that_has_gone_back_is_refused_until_it_is_accepted(postgres, empty_cluster, tmp_path):
    cluster, backup = empty_cluster, tmp_path / "backup"
    postgres.sql("CREATE DATABASE wilco")
    control = cluster.start_control("--database", postgres.url_of("wilco"))
    control.stop()
    postgres.sql("CREATE DATABASE lagging TEMPLATE wilco")
    control.start().wait_ready()
    moderate(cluster)

    postgres.sql("DROP DATABASE wilco WITH (FORCE)", "ALTER DATABASE lagging RENAME TO wilco")
    assert_noticed(cluster, "rolled back")
    assert control.maintain("backup", backup).returncode == 0
    assert control.maintain("restore", "--overwrite", backup).returncode == 0
    wait_until_writable(cluster)
    assert_moderation_holds(cluster)


def test_a_follower_that_missed_the_last_writes_does_not_lead_without_them(postgres, empty_cluster):
    cluster = empty_cluster
    postgres.sql("CREATE DATABASE wilco")
    leader, follower = (cluster.start_control("--database", postgres.url_of("wilco")) for _ in range(2))
    commits = postgres.sql("SELECT commits FROM wilco_progress", database="wilco")
    follower.send_signal(signal.SIGSTOP)
    moderate(cluster)
    # As a failover to a standby that has neither write would leave it.
    postgres.sql(f"UPDATE wilco_progress SET commits = {commits}; UPDATE wilco_lease SET expires_ms = 0;"
                 "DELETE FROM wilco_records WHERE name LIKE 'restriction%'", database="wilco")
    postgres.crash()
    postgres.start()
    follower.send_signal(signal.SIGCONT)

    assert_noticed(cluster, "rolled back")
    with pytest.raises(AssertionError, match="timed out"):
        wait_until(lambda: follower.metric("wilco_control_leader"), timeout=3)
    assert banned(cluster.connect(address=follower.address)) == ["eve"]


@pytest.mark.parametrize("fate, cause", [
    ("deleted", "has gone"), ("truncated", "is empty"),
    ("replaced by another", "another cluster's"), ("overwritten by another", "another cluster's"),
    ("replaced by an earlier", "rolled back"), ("overwritten by an earlier", "rolled back"),
])
def test_a_lost_sqlite_file_stops_writes_until_a_restore(empty_cluster, tmp_path, fate, cause):
    cluster, backup, copy = empty_cluster, tmp_path / "backup", tmp_path / "copy.db"
    control = cluster.start_control()
    database = control.state_dir / "wilco.db"
    assert control.maintain("backup", backup).returncode == 0
    snapshot((cluster.start_control() if "another" in fate else control).state_dir / "wilco.db", copy)
    moderate(cluster)
    control.stop()  # Its writes pass from the log into the file.
    control.start().wait_ready()
    cluster.api.CreateRoom(room="lobby")

    if fate == "deleted":
        database.unlink()
    elif fate == "truncated":
        database.write_bytes(b"")
    else:
        (shutil.move if "replaced" in fate else shutil.copyfile)(copy, database)
    assert_noticed(cluster, cause)

    restored = control.maintain("restore", "--overwrite", backup)
    assert restored.returncode == 0, restored.stderr
    wait_until_writable(cluster)
    control.kill()
    control.start().wait_ready()
    assert_moderation_holds(cluster)


def test_a_file_that_is_moved_away_and_back_has_lost_nothing(empty_cluster, tmp_path):
    cluster = empty_cluster
    database = cluster.start_control().state_dir / "wilco.db"
    moderate(cluster)
    database.rename(tmp_path / "away.db")
    assert_noticed(cluster, "has gone")
    (tmp_path / "away.db").rename(database)
    wait_until_writable(cluster)
    assert_moderation_holds(cluster)


@pytest.mark.parametrize("suffix, harm", [("-wal", "delete"), ("-shm", "delete"), ("-shm", "truncate")])
def test_sqlites_other_files_may_go_with_no_write_lost(empty_cluster, suffix, harm):
    cluster = empty_cluster
    file = cluster.start_control().state_dir / f"wilco.db{suffix}"
    cluster.api.BanPlayer(all_rooms=True, player="eve")
    file.unlink() if harm == "delete" else file.write_bytes(b"")
    wait_until(lambda: code_of(cluster.api.RevokeKey, id="game") == "OK")
    cluster.control.kill()
    cluster.control.start().wait_ready()
    assert_moderation_holds(cluster)


@pytest.mark.parametrize("fate, cause", [("deleted", "has gone"), ("put back", "rolled back")])
def test_control_does_not_start_on_a_lost_database_unless_told_to(empty_cluster, tmp_path, fate, cause):
    control = empty_cluster.start_control()
    database = control.state_dir / "wilco.db"
    snapshot(database, tmp_path / "copy.db")
    moderate(empty_cluster)
    control.stop()
    database.unlink() if fate == "deleted" else shutil.copyfile(tmp_path / "copy.db", database)

    assert control.start().wait(10) == 1
    assert cause in control.log and f"delete {control.state_dir}/database-id" in control.log
    (control.state_dir / "database-id").unlink()
    control.start().wait_ready()
    assert not banned(empty_cluster.connect())
