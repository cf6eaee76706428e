"""Backups, restores, and the databases that operators really have."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import grpc
import pytest

from rig import Postgres, free_port, wait_until

AUDIT_MIB = 128

# What NFS and SMB do: flock() becomes a lock on every byte, which meets SQLite's own.
NETWORK_FLOCK = """
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/file.h>
int flock(int file, int operation) {
  struct flock whole = {.l_type = operation & LOCK_UN ? F_UNLCK : F_WRLCK};
  return fcntl(file, F_OFD_SETLK, &whole);
}
"""


def test_a_restore_keeps_later_bans_mutes_kicks_and_revocations(cluster, tmp_path):
    control, backup, api = cluster.control, tmp_path / "backup", cluster.api
    tokens = {player: cluster.admit("match", player) for player in ("ann", "banned", "kicked", "muted")}
    assert control.maintain("backup", backup).returncode == 0
    api.BanPlayer(room="match", player="banned")
    api.KickPlayer(room="match", player="kicked")
    api.MutePlayer(room="match", player="muted")
    successor = cluster.connect(key=api.CreateKey(key={"id": "ops", "role": "ROLE_ADMIN"}).secret)
    api.RevokeKey(id="admin")
    control.stop()
    restored = control.maintain("restore", "--overwrite", backup)
    control.start().wait_ready()

    with pytest.raises(grpc.RpcError, match="revoked"):
        api.ListRooms()
    sessions = successor.ListSessions(room="match").sessions
    assert {session.player: session.status.muted for session in sessions} == {"ann": False, "muted": True}
    assert successor.ListAuditEntries().entries[0].action == "RevokeKey"
    assert "kept 3 bans, mutes and kicks, and 2 revoked or new keys" in restored.stderr
    cluster.bot(tokens["ann"])
    assert cluster.bot(tokens["banned"], connected=False).wait() != 0


@pytest.mark.parametrize("fate", ["deleted", "damaged"])
def test_a_restore_that_cannot_keep_them_says_so(empty_cluster, fate):
    control = empty_cluster.start_control()
    empty_cluster.api.CreateRoom(room="lobby")
    backup = control.maintain("backup", "-").stdout
    control.stop()
    database = control.state_dir / "wilco.db"
    database.unlink() if fate == "deleted" else database.write_bytes(b"not a database" * 1000)
    restored = control.maintain("restore", "--overwrite", "-", input=backup.replace("\n", "\r\n"))
    assert restored.returncode == 0 and "later than the backup are undone" in restored.stderr
    control.start().wait_ready()
    assert empty_cluster.api.GetRoom(room="lobby")


def test_a_backup_does_not_replace_the_database(empty_cluster):
    control = empty_cluster.start_control()
    assert "part of the database" in control.maintain("backup", control.state_dir / "wilco.db").stderr
    assert "No space left" in control.maintain("backup", "/dev/full").stderr
    empty_cluster.api.UpdateServer()


def peak_mib_of(command):
    # From a small process, since a child's peak includes its parent's size.
    script = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    return int(subprocess.check_output([sys.executable, "-c", script, *map(str, command)])) / 1024


def test_the_audit_log_is_bounded_in_bytes_and_backups_stream(empty_cluster, tmp_path):
    cluster, control = empty_cluster, empty_cluster.start_control()
    cluster.api.CreateRoom(room="match")
    control.stop()
    database = control.state_dir / "wilco.db"
    with closing(sqlite3.connect(database)) as connection, connection:
        rows = ((number, "x" * 16000) for number in range(100, 100 + (AUDIT_MIB + 6) * 66))
        connection.executemany(
            "INSERT INTO wilco_audit VALUES (?, 0, 'game', 'UpdateSession', 'match', ?)", rows)
    control.start().wait_ready()
    for _ in range(3):
        cluster.api.MutePlayer(room="match", player="ann")

    with closing(sqlite3.connect(database)) as connection:
        kept = connection.execute("SELECT SUM(length(detail)) FROM wilco_audit").fetchone()[0]
    assert AUDIT_MIB - 1 < kept / 2**20 <= AUDIT_MIB
    assert len(cluster.api.ListAuditEntries(page_size=2000).entries) == 200
    assert peak_mib_of([*control.command, "backup", tmp_path / "backup"]) < AUDIT_MIB * 0.75
    restore = [control.command[0], "--state-dir", tmp_path / "restored", "restore", tmp_path / "backup"]
    assert peak_mib_of(restore) < AUDIT_MIB * 0.75
    for large in (tmp_path / "backup", tmp_path / "restored/wilco.db", database):
        large.unlink()


def test_sqlite_runs_where_flock_locks_every_byte(empty_cluster, tmp_path):
    library = tmp_path / "network_flock.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"], input=NETWORK_FLOCK, text=True,
                   check=True)
    environment = {"LD_PRELOAD": str(library)}
    control = empty_cluster.start_control(env=environment)
    empty_cluster.api.CreateRoom(room="lobby")
    assert control.maintain("backup", tmp_path / "backup").returncode == 0
    rival = empty_cluster.start_control("--database", f"sqlite://{control.state_dir}/wilco.db", wait=False,
                                        env=environment)
    assert rival.wait() == 1 and "in use by another" in rival.log


def test_a_standby_is_passed_over(postgres, empty_cluster):
    with Postgres() as standby:
        standby.restart_as_standby()
        empty_cluster.start_control("--database", postgres.url.replace("@", f"@127.0.0.1:{standby.port},"))
        empty_cluster.api.CreateRoom(room="lobby")


def test_a_database_that_cannot_hold_every_name_is_refused(postgres, empty_cluster):
    postgres.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    control = empty_cluster.start_control("--database", postgres.url_of("latin"), wait=False)
    wait_until(lambda: not control.running or control.get("/readyz")[0] == 200)
    assert not control.running and "its encoding is LATIN1" in control.log


@pytest.mark.parametrize("password", ["p@hunter2", "hunter2/p", "p@hunter2/p", "hunter2%zz"])
def test_a_password_that_is_not_escaped_stays_out_of_the_log(empty_cluster, tmp_path, password):
    # With `hostaddr`, no piece of the password is looked up as a name.
    url = f"postgresql://wilco:{password}@localhost:{free_port()}/wilco?hostaddr=127.0.0.1"
    control = empty_cluster.start_control("--database", url, wait=False)
    assert control.wait() == 1
    assert "hunter2" not in control.log and "%40" in control.log


def test_a_new_leader_keeps_its_lease_through_a_slow_load(postgres, empty_cluster):
    control = empty_cluster.start_control("--database", postgres.url)
    empty_cluster.api.CreateRoom(room="lobby")
    control.stop()
    # Rooms take four seconds to come.
    postgres.sql("ALTER TABLE wilco_records RENAME TO slow",
                 "CREATE FUNCTION pause() RETURNS text STABLE LANGUAGE plpgsql AS"
                 " $$ BEGIN PERFORM pg_sleep(4); RETURN ''; END $$",
                 "CREATE VIEW wilco_records AS SELECT name, CASE WHEN name LIKE 'room%' THEN"
                 " body || pause() ELSE body END AS body FROM slow")
    control.start()

    def lease():
        return postgres.sql("SELECT expires_ms FROM wilco_lease WHERE term = 2")
    first = int(wait_until(lease))
    wait_until(lambda: int(lease()) > first + 3000, "the lease to be extended", timeout=8)
    control.wait_ready()
    assert empty_cluster.api.GetRoom(room="lobby")
