"""A service's output, its disk and its libraries."""

import json
import os
import resource
import signal
import subprocess

import grpc
import pytest
import yaml

from rig import wait_until


def restart(service, shell_suffix="", **streams):
    service.stop()
    service.popen = subprocess.Popen(["sh", "-c", f'exec "$@" {shell_suffix}', "sh", *service.command],
                                     env=service.env, **streams)
    return service.wait_ready()


def fill(pipe):
    os.set_blocking(pipe, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(pipe, b"\n" * 4096)
    os.set_blocking(pipe, True)


def test_a_log_that_nobody_reads_stops_neither_service(cluster):
    reader, writer = os.pipe()
    with open(reader, "rb") as log, open(writer, "wb"):
        fill(writer)
        for service in (cluster.control, cluster.relay):
            restart(service, stderr=writer)
        cluster.bot(cluster.admit("match", "ann"))
        assert cluster.relay.stop(signal.SIGINT) == 0
        blocked = [f"{number:064}" for number in range(200)]
        cluster.start_relay()
        for _ in range(700):  # Each is logged, and together they overflow the queue.
            cluster.api.UpdateSession(room="match", session={"player": "ann", "blocked_players": blocked})

        os.set_blocking(reader, False)

        def notice():
            cluster.api.UpdateServer()
            return b"log lines were dropped" in b"".join(iter(log.read, None))
        wait_until(notice)


@pytest.mark.parametrize("redirection", ["<&- >&- 2>&-", "2>/dev/full"])
def test_closed_or_full_output_stops_neither_service(cluster, redirection):
    for service in (cluster.control, cluster.relay):
        restart(service, redirection)
    cluster.bot(cluster.admit("match", "ann"))
    assert cluster.relay.stop(signal.SIGINT) == 0 and cluster.control.stop() == 0
    cluster.control.start().wait_ready()
    assert cluster.api.GetSession(room="match", player="ann")


def test_files_that_cannot_grow_fail_writes_until_they_can(cluster):
    pid = cluster.control.popen.pid
    cluster.api.BanPlayer(all_rooms=True, player="eve")
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    with pytest.raises(grpc.RpcError, match="the database is unavailable"):
        cluster.admit("match", "ann")
    assert len(cluster.api.ListBans().bans) == 1
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
    cluster.ctl("session", "admit", "match", "ann")
    assert len(cluster.api.ListBans().bans) == 1


def test_grpcs_own_lines_are_in_the_logs_format(empty_cluster, tmp_path):
    cluster, flags = empty_cluster, ("--log-format", "json", "--log-level", "debug")
    control, stranger = cluster.start_control(*flags), cluster.start_control()
    wrong_ca = yaml.safe_load(stranger.credentials("relay").read_text()) | {"address": control.address}
    (tmp_path / "wrong.yaml").write_text(yaml.safe_dump(wrong_ca))
    relay = cluster.start_relay(*flags, credentials=tmp_path / "wrong.yaml", wait=False)
    wait_until(lambda: "Handshake failed" in relay.log)
    for service in (relay, control):
        service.stop(signal.SIGINT)
        assert all(json.loads(line)["level"] for line in service.log.splitlines())
