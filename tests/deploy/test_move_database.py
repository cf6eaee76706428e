"""The script with which the chart moves a release from SQLite to PostgreSQL."""

import os

import pytest

from rig import BIN, ROOT, Cluster, Postgres
from rig.programs import run


def move(folder, url, **options):
    environment = {"WILCO_DATABASE": url, "PATH": f"{BIN}:{os.environ['PATH']}"}
    return run(ROOT / "docker/bin/wilco-move-database", folder, env=environment, **options)


def run_control(folder, *flags, ban=None):
    """Returns its state folder and its bans."""
    folder.mkdir()
    with Cluster(folder) as cluster:
        cluster.start_control(*flags)
        if ban:
            cluster.api.BanPlayer(all_rooms=True, player=ban)
        bans = [each.player for each in cluster.api.ListBans().bans]
        assert cluster.control.stop() == 0
        return cluster.control.state_dir, bans


@pytest.fixture
def url():
    with Postgres() as server:
        yield server.url


def test_it_copies_after_a_failed_try_and_control_then_refuses_the_stale_file(tmp_path, url):
    state, _ = run_control(tmp_path / "before", ban="mallory")
    assert "no-such" in move(state, f"postgresql:///wilco?host={tmp_path}/no-such", expect=1)
    move(state, url)
    assert run_control(tmp_path / "after", "--database", url)[1] == ["mallory"]
    assert "another database" in run(BIN / "wilco-control", "--state-dir", state, expect=2, timeout=30)


def test_it_leaves_a_database_that_is_in_use(tmp_path, url):
    state, _ = run_control(tmp_path / "sqlite", ban="stale")
    run_control(tmp_path / "in-use", "--database", url, ban="current")
    assert "nothing was copied" in move(state, url)
    assert run_control(tmp_path / "after", "--database", url)[1] == ["current"]
