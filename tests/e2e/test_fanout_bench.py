"""wilco-bench fanout counts rightly. Nothing here depends on how fast the machine is."""

import json
import os
import subprocess

import pytest

from rig.process import BIN, clean_environment


def bench(*flags):
    done = subprocess.run([BIN / "wilco-bench", "fanout", "--json", "--rounds", "1", *map(str, flags)],
                          capture_output=True, text=True, env=clean_environment(), timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_four_talkers_at_random_phases_share_datagrams():
    """Four rooms of 128, so that 200 transmissions take half a minute."""
    report = bench("--workload", "battle", "--size", 4, "--seconds", 33, "--random-phases")
    assert report["transmissions"] >= 200
    assert report["relay_frames_per_datagram"] >= 3
    assert report["wrong_frames"] == 0


@pytest.mark.parametrize("workload, size", [("squads", 2), ("crowd", 10), ("mixed", 1)])
def test_both_servers_deliver_to_just_the_right_players(workload, size):
    report = bench("--workload", workload, "--size", size, "--seconds", 1, "--vs", "mumble")
    for side in ("", "peer_"):
        assert report[f"{side}wrong_frames"] == 0
        assert 95 < report[f"{side}delivered_percent"] <= 100
    theirs, ours = report["peer_cpu_ns_per_frame"], report["cpu_ns_per_frame"]
    assert report["cost_ratio"] == pytest.approx(theirs / ours, 0.01)


@pytest.mark.skipif(os.geteuid() != 0, reason="NOT RUN: making a network namespace needs root")
def test_across_a_veth_the_relay_sends_by_xdp():
    report = bench("--workload", "crowd", "--size", 40, "--seconds", 1, "--vs", "mumble", "--path", "xdp")
    assert report["network"] == "veth" and report["relay_xdp_percent"] > 80
    for side in ("", "peer_"):
        assert report[f"{side}wrong_frames"] == 0
        assert 95 < report[f"{side}delivered_percent"] <= 100


def test_it_loads_a_running_deployment_and_leaves_no_room(cluster):
    report = bench("--workload", "squads", "--size", 3, "--seconds", 1,
                   "--credentials", cluster.control.credentials("game"))
    assert report["delivered_percent"] > 95
    assert "cpu_percent" not in report
    assert cluster.relay.metric("wilco_relay_frames_out_total") > report["frames_per_second"]
    assert not cluster.api.ListRooms().rooms


def test_junk_is_dropped_and_takes_no_memory():
    report = bench("--workload", "battle", "--size", 1, "--seconds", 2, "--junk", 20_000)["under_junk"]
    assert report["junk_dropped_per_second"] > 10_000
    assert report["delivered_percent"] >= 99.9 and report["wrong_frames"] == 0
    assert report["relay_memory_growth_bytes"] < 1 << 20
