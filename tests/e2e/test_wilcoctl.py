"""wilcoctl, and the files that people write."""

import json
import subprocess

import pytest

from rig import BIN, wait_until
from rig.process import clean_environment


NETS = """\
nets:
  - id: squad
    name: 小隊
    kind: team
  - id: call
    kind: private
"""


def test_a_session_can_be_set_changed_and_cleared(cluster):
    def update(*flags):
        return cluster.ctl_json("session", "update", "match", "ann", *flags)["session"]
    cluster.ctl("session", "admit", "match", "ann", "--team", "red", "--position", "-1.5,2,3e3",
                "--formation", "viper")
    session = update("--priority", "2", "--monitor", "--transmit-nets", "", "--block", "bob,cat")
    assert (session["position"], session["formation"]) == ({"x": -1.5, "y": 2, "z": 3000}, "viper")
    assert (session["priority"], session["monitor"], session["blocked_players"]) == (2, True, ["bob", "cat"])
    assert session["transmit_nets"] == {"ids": []}
    session = update("--team", "", "--clear", "position,transmit-nets", "--monitor=false")
    assert not {"position", "transmit_nets"} & set(session)
    assert (session["team"], session["formation"], session["monitor"], session["priority"]) == ("", "",
                                                                                                False, 2)


def test_rooms_formations_and_nets(cluster, tmp_path):
    nets, state = tmp_path / "nets.yaml", tmp_path / "state.json"
    nets.write_text(NETS, encoding="utf-8")
    state.write_text(json.dumps({"sessions": [{"player": "ann"}, {"player": "bob"}]}))
    cluster.ctl("room", "create", "match")
    cluster.ctl("session", "admit-batch", "match", "-f", state)
    assert len(cluster.ctl_json("room", "set-state", "match", "-f", state)["admissions"]) == 2
    cluster.ctl("formation", "set", "match", "one", "--level", "element", "--anchor", "ann", "--members",
                "ann,bob")
    assert cluster.ctl("formation", "list", "match").stdout.split()[5:] == ["one", "element", "-", "ann",
                                                                            "bob"]
    cluster.ctl("formation", "remove", "match", "one")
    assert cluster.ctl_json("formation", "list", "match")["formations"] == []

    def net_ids(*flags):
        return [net["id"] for net in cluster.ctl_json("net", "list", *flags)["nets"]]
    cluster.ctl("net", "apply", "-f", nets, "--room", "match", "--merge")
    cluster.ctl("net", "remove", "atc", "flight", "--room", "match")
    cluster.ctl("net", "members", "match", "call", "--add", "ann")
    assert net_ids("--room", "match") == ["team", "proximity", "squad", "call"]
    cluster.ctl("mute", "match", "bob", "--for", "10m")
    cluster.ctl("voice", "off")
    status = cluster.ctl_json("status", "match")
    assert (status["nets"][3]["members"], status["mutes"][0]["player"]) == (["ann"], "bob")
    assert not status["room"]["voice_enabled"]
    assert "bob" in cluster.ctl("status").stdout and "relay-1" in cluster.ctl("top", "--count", 1).stdout

    cluster.ctl("net", "apply", "-f", nets)
    cluster.ctl("net", "reset", "--room", "match")
    assert net_ids("--room", "match") == net_ids() == ["squad", "call"]


def test_nets_change_while_people_talk(cluster, tmp_path, speech_file):
    listener = cluster.bot(cluster.admit("match", "bob", team="red"))
    talker = cluster.bot(cluster.admit("match", "ann", team="red"), "--say", speech_file)
    listener.wait_for("transmission_start")
    (tmp_path / "nets.yaml").write_text("nets: [{id: all, kind: global}, {id: team, kind: Team, gain: 2}]")
    cluster.ctl("net", "apply", "-f", tmp_path / "nets.yaml")
    sent = talker.stats()["frames_sent"]
    listener.wait_for("transmission_end")
    assert listener.finish()["frames_received"] == sent


def test_a_bad_net_file_is_refused_with_its_line_and_changes_nothing(cluster, tmp_path):
    file = tmp_path / "nets.yaml"
    file.write_bytes(("\ufeff" + NETS.replace("team", "Team")).replace("\n", "\r\n").encode())
    cluster.ctl("net", "apply", "-f", file)
    before = cluster.ctl_json("net", "list")
    assert before["nets"][0]["name"] == "小隊"
    for addition, cause in [("    colour: red", "unknown key"), ("    gain: 5", "gain must be from 0 to 4"),
                            ("  - {id: call, kind: atc}", "duplicate net id")]:
        file.write_text(NETS.replace("squad", "changed") + addition, encoding="utf-8")
        for command in (["net", "apply", "-f", file], ["config", "check", file]):
            assert f"{file}:7: {cause}" in cluster.ctl(*command, expect=2).stderr
    assert cluster.ctl_json("net", "list") == before


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_names_round_trip_and_control_characters_stay_escaped(empty_cluster, log_format):
    cluster = empty_cluster
    cluster.start_control("--log-format", log_format, "--log-level", "debug")
    cluster.start_relay()
    room, player, callsign = "غرفة'; --", "Ἀθηνᾶ🦉", "\x1b[2J\r\nroot\x07\x9b\u202e"
    cluster.ctl("session", "admit", room, player, "--callsign", callsign, "--monitor")
    cluster.ctl("mute", room, player, "--reason", callsign)
    cluster.control.stop()
    cluster.control.start().wait_ready()

    session, = cluster.ctl_json("session", "list", room)["sessions"]
    assert (session["player"], session["callsign"]) == (player, callsign)
    shown = cluster.control.log + cluster.ctl("kick", room, callsign, expect=2).stderr
    for command in (["session", "list", room], ["status", room], ["audit"], ["top", room, "--count", 1]):
        shown += cluster.ctl(*command).stdout + cluster.ctl("-o", "json", *command).stdout
    assert player in shown and not set(shown) & set("\x1b\r\x07\x9b\u202e") and "\nroot" not in shown
    if log_format == "json":
        assert {"action": "MutePlayer", "room": room}.items() <= next(
            line for line in map(json.loads,
                                 cluster.control.log.splitlines()) if line.get("action") == "MutePlayer"
        ).items()


def test_exit_codes_tell_causes_apart(cluster):
    cluster.ctl("room", "create", "match")
    for code, cause, command in [
        (2, "--position", ["session", "admit", "match", "ann", "--position", "1,2"]),
        (2, "not a duration", ["mute", "match", "ann", "--for", "10"]),
        (2, "ROOM PLAYER", ["mute", "ann"]),
        (2, "empty", ["net", "reset", "--room", ""]),
        (3, "no net", ["net", "remove", "nope"]),
        (7, "exists already", ["key", "create", "k", "--role", "game", "--out", cluster.relay.log_path]),
        (3, "no room", ["status", "nowhere"]),
        (3, "no relay", ["relay", "drain", "nobody"]),
        (7, "exists already", ["room", "create", "match"]),
    ]:
        assert cause in cluster.ctl(*command, expect=code).stderr
    cluster.ctl("relay", "list", credentials=cluster.control.credentials("game"), expect=4)
    cluster.control.kill()
    assert cluster.control.address in cluster.ctl("--timeout", "200ms", "status", expect=5).stderr


def test_drain_waits_until_the_rooms_have_gone(cluster):
    bot = cluster.bot(cluster.admit("match", "ann"))
    assert "no other relay" in cluster.ctl("relay", "drain", "relay-1", expect=6).stdout
    cluster.start_relay()
    assert "is drained" in cluster.ctl("relay", "drain", "relay-1").stdout
    bot.wait_for("connected", relay="relay-2")
    wait_until(lambda: cluster.control.metric("wilco_control_draining_relays") == 1)
    cluster.ctl("relay", "drain", "relay-1", "--cancel")
    assert [relay["draining"] for relay in cluster.ctl_json("relay", "list")["relays"]] == [False, False]


@pytest.mark.parametrize("program, variable, value, cause", [
    ("wilco-control", "WILCO_ADMIN_KEY", "short", "24"),
    ("wilco-control", "WILCO_GAME_KEY", "k" * 30 + "\n", "24"),
    ("wilco-control", "WILCO_DATABASE", "mysql://u:kkkk@h/x", "postgresql://"),
    ("wilco-control", "WILCO_MAX_SESSIONS", "0", "range"),
    ("wilco-relay", "WILCO_WORKERS", "0", "range"),
    ("wilco-relay", "WILCO_LOG_LEVEL", "loud", "debug"),
])
def test_a_bad_variable_is_refused_by_its_name(tmp_path, program, variable, value, cause):
    done = subprocess.run([BIN / program], capture_output=True, text=True, cwd=tmp_path, timeout=30,
                          env=clean_environment() | {variable: value})
    assert done.returncode == 2 and variable in done.stderr and cause in done.stderr
    assert "kkkk" not in done.stderr and not any(tmp_path.iterdir())


def test_a_flag_beats_a_variable_which_beats_the_file(empty_cluster, tmp_path):
    cluster, file = empty_cluster, tmp_path / "control.yaml"
    file.write_text("max-rooms: 9\nmax_sessions: 9\nMax_Nets_Per_Room: 3\n" + NETS, encoding="utf-8")
    control = cluster.start_control(
        "--max-rooms", 1, env={"WILCO_CONFIG": str(file), "WILCO_MAX_ROOMS": "9", "WILCO_MAX_SESSIONS": "2"})
    cluster.start_relay()
    cluster.admit("one", "ann")
    assert "limit of 1;" in cluster.ctl("session", "admit", "two", "bob", expect=7).stderr
    cluster.admit("one", "bob")
    assert "limit of 2;" in cluster.ctl("session", "admit", "one", "cat", expect=7).stderr
    assert "limit of 3" in cluster.ctl("net", "reset", expect=7).stderr

    # The file's nets apply when they change, so a restart does not undo a call.
    cluster.ctl("net", "remove", "call")
    control.stop()
    control.start().wait_ready()
    assert [net.id for net in cluster.api.ListDefaultNets().nets] == ["squad"]

    cluster.ctl("config", "check", file)
    file.write_text("log_level: info\nlisten: nowhere\n")
    assert f"{file}:2: --listen" in cluster.ctl("config", "check", file, expect=2).stderr
    file.write_text("workers: 2\nwrokers: 3\n")
    assert f"{file}:2: unknown key" in cluster.ctl("config", "check", file, expect=2).stderr


def test_a_port_or_a_state_folder_in_use_is_named(cluster):
    rival = cluster.start_control(port=cluster.control.port, wait=False)
    assert rival.wait() == 1 and cluster.control.address in rival.log
    for flag, taken, cause in [("--metrics-listen", f"127.0.0.1:{cluster.control.metrics_port}",
                                "already in use"),
                               ("--state-dir", str(cluster.control.state_dir), "in use by another")]:
        rival.command[rival.command.index("--listen") + 1] = "127.0.0.1:0"
        rival.command[rival.command.index(flag) + 1] = taken
        assert rival.start().wait() == 1 and cause in rival.log
