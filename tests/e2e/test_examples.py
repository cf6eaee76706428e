"""The programs in clients/examples, against real servers."""

import json
import sys

import pytest

from rig import Process, speech, wait_until
from rig.programs import BUILD, EXAMPLES, expect_heard, run

BUILT = BUILD / "clients/examples"


@pytest.mark.parametrize("name", ["hello.cpp", "hello.c"])
def test_the_first_examples_are_short(name):
    assert len((EXAMPLES / name).read_text().splitlines()) < 60


@pytest.mark.parametrize("name", ["hello-cpp", "hello-c"])
def test_the_first_examples_say_why_they_stop(cluster, speech_file, name):
    assert "token" in run(BUILT / name, "nonsense", speech_file, expect=1)
    token = cluster.admit("match", "ann", team="red")
    cluster.ctl("kick", "match", "ann")
    assert "kicked" in run(BUILT / name, token, speech_file, expect=1, timeout=30)


def test_python_talks_through_the_c_api(cluster, speech_file):
    expect_heard(cluster, speech_file, lambda token: run(
        sys.executable, EXAMPLES / "hello.py", token, speech_file, BUILD / "lib/libwilco.so"))


def test_the_tower_clears_one_pilot_and_holds_the_next(cluster, tmp_path):
    call = speech.write_recording(tmp_path / "call.wav", seconds=0.3)
    token = cluster.admit("match", "tower", callsign="Tower")
    tower = cluster.own(Process(tmp_path, "tower", [BUILT / "atc", token, 600]))
    wait_until(lambda: "on the air" in tower.stdout_path.read_text(), "the tower")
    listener = cluster.bot(cluster.admit("match", "spotter"))
    for player, callsign in (("ann", "Viper 1"), ("bob", "Cobra\x1b 2")):
        token = cluster.admit("match", player, callsign=callsign)
        assert cluster.bot(token, "--net", "atc", "--say", call).wait() == 0

    first, second = (listener.wait_for("transmission_start", count, player="tower") for count in (1, 2))
    assert first["subtitle"].endswith("Viper 1, Tower, runway two seven, cleared to land.")
    assert second["subtitle"].endswith("Cobra 2, Tower, hold, you are number 1 to land.")
    assert listener.finish()["frames_received"] > 100


def test_the_recorder_keeps_both_teams_apart(cluster, tmp_path, speech_file):
    token = cluster.ctl("session", "admit", "match", "recorder", "--monitor").stdout
    recorder = cluster.own(Process(tmp_path, "recorder", [BUILT / "recorder", token, tmp_path / "takes"]))
    wait_until(lambda: "recording" in recorder.log, "the recorder")
    said = {"red": speech_file, "blue": speech.write_recording(tmp_path / "short.wav", seconds=1.5)}
    for team, file in said.items():
        cluster.bot(cluster.admit("match", team, team=team, callsign="../" + team), "--say", file)
    wait_until(lambda: recorder.stdout_path.read_text().count("\n") == 2, "two takes")
    assert recorder.stop() == 0

    takes = [json.loads(line) for line in recorder.stdout_path.read_text().splitlines()]
    assert {(take["callsign"], take["net"]) for take in takes} == {("../red", "team"), ("../blue", "team")}
    for take in takes:
        assert speech.likeness(said[take["player"]], tmp_path / "takes" / take["file"]) > 0.8
