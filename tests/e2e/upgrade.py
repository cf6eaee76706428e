"""What release 0.2.0 wrote still opens, and its programs work beside today's: scripts/test upgrade."""

import itertools
import shutil
import signal

import pytest
import yaml

from previous_release import CURRENT, PREVIOUS
from previous_release.c_program import Game, exports, layout
from previous_release.stored_state import StoredState
from rig import Control, Process, free_port, speech, wait_until
from rig.programs import PLAIN_LISTENING, expect_heard
from rig.proxy import Proxy

RELEASES = (PREVIOUS, CURRENT)
DATABASES = ("sqlite", "postgresql")
# Each of 0.2.0's settings, with a value that is not its default.
CLIENT_SETTINGS = {
    "enabled": "false", "transmit": "false", "input_device": "USB: «Headset» #2", "output_device": "null",
    "key_mode": "vox", "secondary_net": "atc", "vox_threshold": "0.125", "mic_gain": "2.5",
    "noise_filter": "false", "echo_cancel": "false", "vad": "false", "vbr": "false", "signal": "music",
    "bitrate": "32000", "jitter_frames": "5", "jitter_adaptive": "false", "radio_effect": "false",
    "subtitles": "false", "ducking": "0.25", "volume": "1.5", "net_volume.atc": "0.5",
    "player_volume.ann.b": "0", "layers.voice": "false", "layers.item": "false", "layers.media": "false",
    "layers.world": "false", "mono": "true"}


def name_of(release):
    return release.name


def database_flags(request, kind):
    return ["--database", request.getfixturevalue("postgres").url] if kind == "postgresql" else []


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return Game(tmp_path_factory.mktemp("game"))


def test_the_previous_build_is_0_2_0():
    assert "0.2.0" in PREVIOUS.run("wilco-control", "--version")
    assert not PREVIOUS.build.samefile(CURRENT.build)


# ---- Stored data


@pytest.mark.parametrize("database", DATABASES)
def test_its_database_and_tokens_open_whole(empty_cluster, request, speech_file, database):
    cluster = empty_cluster
    control = PREVIOUS.start_control(cluster, *database_flags(request, database))
    relay = PREVIOUS.start_relay(cluster)
    state = StoredState(cluster)
    # With no clean stop, so that SQLite's write-ahead log is 0.2.0's too, and no relay remembers anything.
    for service in (relay, control):
        service.kill()
    CURRENT.adopt(control).start().wait_ready()
    state.assert_reads_the_same()
    CURRENT.replace(control)  # It now reads what the migration wrote.
    CURRENT.adopt(relay).start().wait_ready()
    state.assert_reads_the_same()
    state.assert_in_force(speech_file)


@pytest.mark.parametrize("database", DATABASES)
def test_it_can_be_put_back_on_a_database_that_todays_has_used(empty_cluster, request, database):
    cluster = empty_cluster
    control = CURRENT.start_control(cluster, *database_flags(request, database))
    PREVIOUS.start_relay(cluster)
    token = cluster.admit("match", "ann", team="red")
    for release, player in ((CURRENT, "first"), (PREVIOUS, "second")):
        release.replace(control)
        release.ctl(cluster, "ban", "match", player)
        release.bot(cluster, token).finish()
    CURRENT.replace(control)
    bans = yaml.safe_load(CURRENT.ctl(cluster, "-o", "json", "bans"))["bans"]
    assert {ban["player"] for ban in bans} == {"first", "second"}


@pytest.mark.parametrize("source, target", [DATABASES, DATABASES[::-1], ("sqlite", "sqlite")])
def test_its_backup_restores_whole(empty_cluster, request, speech_file, source, target):
    cluster, backup = empty_cluster, empty_cluster.folder / "wilco.backup"
    flags = database_flags(request, source)
    control, relay = PREVIOUS.start_control(cluster, *flags), PREVIOUS.start_relay(cluster)
    state = StoredState(cluster)
    PREVIOUS.run("wilco-control", "--state-dir", control.state_dir, *flags, "backup", backup)
    for service in (relay, control):
        service.kill()
    shutil.rmtree(control.state_dir)

    flags = database_flags(request, target)
    CURRENT.run("wilco-control", "--state-dir", control.state_dir, *flags, "restore", backup)
    cluster.own(Control(cluster.folder, control.name, flags, port=control.port)).wait_ready()
    CURRENT.adopt(relay).start().wait_ready()
    state.assert_reads_the_same()
    state.assert_in_force(speech_file)


# ---- Settings


def test_a_players_settings_file_opens_whole_and_keeps_its_comments(game, tmp_path):
    file = tmp_path / "radio.yaml"
    defaults = game.run(PREVIOUS, "settings", file)
    written = game.run(PREVIOUS, "settings", file, *itertools.chain(*CLIENT_SETTINGS.items()))
    assert all(written[key] != value for key, value in defaults.items()), "a setting is not tried"
    file.write_text("# Mine.\n" + file.read_text())
    assert written.items() <= game.run(CURRENT, "settings", file).items()

    game.run(CURRENT, "settings", file, "volume", "0.5")
    assert (written | {"volume": "0.5"}).items() <= game.run(CURRENT, "settings", file).items()
    assert file.read_text().startswith("# Mine.\n")


def test_a_settings_file_with_its_defaults_written_out_opens(game, tmp_path):
    written = game.run(PREVIOUS, "settings", tmp_path / "radio.yaml", "volume", "1")
    assert written.items() <= game.run(CURRENT, "settings", tmp_path / "radio.yaml").items()


@pytest.mark.parametrize("program, file", [("control", "control.yaml"), ("relay", "relay-a.yaml")])
def test_the_settings_files_of_its_packages_pass(program, file):
    CURRENT.run("wilcoctl", "config", "check", "--as", program, PREVIOUS.source / "systemd/etc" / file)


def service_settings(folder):
    """For control and for a relay, with every key that needs no file or interface of its own."""
    def address(count=1):
        return f"127.0.0.1:{free_port(count)}"
    api, voice, entry = address(), address(2), address()
    logs = {"log_level": "debug", "log_format": "json"}
    control = logs | {
        "state_dir": str(folder / "state"), "database": f"sqlite://{folder}/own.db", "listen": api,
        "advertise": [api], "peer_address": api, "metrics_listen": address(), "entry_address": [entry],
        "session_ttl": "1h", "room_ttl": "90s", "max_sessions": 3, "max_rooms": 2, "max_sessions_per_room": 2,
        "max_nets_per_room": 4096, "nets": [{"id": "all", "kind": "Global", "max_talkers": 0}],
        **{f"{role}_key": f"{role}-" * 8 for role in ("admin", "game", "relay")}}
    relay = logs | {
        "credentials": str(folder / "state/relay.yaml"), "listen": voice, "advertise": [voice],
        "entry_listen": entry, "metrics_listen": address(), "workers": 2, "name": "voice-1", "region": "eu",
        "max_hold_ms": 5, "frame_rate_limit": 60, "drain_timeout_s": 1}
    return {"wilco-control": control, "wilco-relay": relay}


@pytest.mark.parametrize("release", RELEASES, ids=name_of)
def test_the_services_take_the_same_settings_files(empty_cluster, release):
    folder = empty_cluster.folder
    for program, settings in service_settings(folder).items():
        (folder / f"{program}.yaml").write_text(yaml.safe_dump(settings))
        command = [release.build / "bin" / program, "--config", folder / f"{program}.yaml"]
        service = empty_cluster.own(Process(folder, program, command))
        wait_until((folder / "state/relay.yaml").exists, "control's credentials")

    def ctl(*arguments, **options):
        return release.run("wilcoctl", "--credentials", folder / "state/admin.yaml", *arguments, **options)
    relay, = wait_until(lambda: yaml.safe_load(ctl("-o", "json", "relay", "list")).get("relays"), "the relay")
    assert (relay["name"], relay["region"], len(relay["workers"])) == ("voice-1", "eu", 2)
    assert [net["id"] for net in yaml.safe_load(ctl("-o", "json", "net", "list"))["nets"]] == ["all"]
    release.bot(empty_cluster, ctl("session", "admit", "match", "ann"))
    ctl("session", "admit", "match", "bob")
    assert "max-sessions-per-room" in ctl("session", "admit", "match", "cat", expect=7)
    assert (folder / "own.db").exists() and service.log.startswith("{")


# ---- Clients


@pytest.mark.parametrize("servers", RELEASES, ids=name_of)
def test_its_bot_talks_with_todays(empty_cluster, speech_file, servers):
    cluster = empty_cluster
    servers.start_control(cluster)
    servers.start_relay(cluster)
    for talks, listens in (RELEASES, RELEASES[::-1]):
        recording = cluster.folder / f"heard-by-{listens.name}.wav"
        listener = listens.bot(cluster, cluster.admit("match", "bob", team="red"), "--record", recording,
                               *PLAIN_LISTENING)
        enemy = listens.bot(cluster, cluster.admit("match", "eve", team="blue"))
        talker = talks.bot(cluster, cluster.admit("match", "ann", team="red"), "--say", speech_file)
        listener.wait_for("transmission_end", player="ann", net="team")
        assert listener.finish()["frames_received"] == talker.stats()["frames_sent"]
        assert speech.likeness(speech_file, recording) > 0.8
        assert enemy.finish()["frames_received"] == 0


@pytest.mark.parametrize("library", RELEASES, ids=name_of)
def test_a_c_program_linked_against_it_talks_with_todays_bot(cluster, game, speech_file, library):
    said = expect_heard(cluster, speech_file, lambda token: game.run(library, "talk", token, speech_file))
    assert (said["relay"], said["player"]) == ("relay-1", "ann") and int(said["sent"]) > 80

    listener = game.start(library, cluster, "listen", cluster.admit("other", "bob", team="red"))
    wait_until(lambda: "relay=" in listener.stdout_path.read_text(), "the C program to connect")
    talker = cluster.bot(cluster.admit("other", "ann", team="red", callsign="Viper 1"), "--say", speech_file,
                         "--text", "Go forward")
    assert listener.wait() == 0
    heard = game.printed(listener)
    assert heard["subtitle"] == "[team] Viper 1: Go forward" and float(heard["peak"]) > 0.02
    assert int(heard["received"]) == talker.stats()["frames_sent"]


def test_the_c_abi_has_only_grown(tmp_path):
    before = layout(PREVIOUS, tmp_path)
    assert len(before) > 150 and layout(CURRENT, tmp_path) == before
    assert "wilco_client_join" in exports(PREVIOUS) and exports(PREVIOUS) <= exports(CURRENT)


# ---- A fleet in mid-call


class Call:
    """In one room, a bot talks without a pause to a bot of each version."""

    def __init__(self, cluster, release, recording, listeners=RELEASES):
        self.room = f"talker-of-{release.name}"
        self.listeners = [each.bot(cluster, cluster.admit(self.room, each.name, team="red"))
                          for each in listeners]
        self.talker = release.bot(cluster, cluster.admit(self.room, "ann", team="red"), "--say", recording)
        for listener in self.listeners:
            listener.wait_for("transmission_start")

    def assert_moved_with_no_loss(self):
        assert self.talker.running
        sent = self.talker.finish()["frames_sent"]
        for listener in self.listeners:
            listener.wait_for("transmission_end")
            assert listener.finish()["frames_received"] == sent > 0
            assert len(listener.events("transmission_start")) == 1 and len(listener.events("connected")) > 1


def start_previous_controls(cluster, request, database):
    """One on SQLite, or two replicas on PostgreSQL."""
    ports = [free_port() for _ in range(1 if database == "sqlite" else 2)]
    flags = [*database_flags(request, database), *(f"--advertise=127.0.0.1:{port}" for port in ports)]
    for port in ports:
        PREVIOUS.start_control(cluster, *flags, port=port)


def relays_up(cluster):
    relays = yaml.safe_load(CURRENT.ctl(cluster, "-o", "json", "relay", "list")).get("relays", [])
    return sum(relay.get("up", False) and not relay.get("draining") for relay in relays)


@pytest.mark.parametrize("database", DATABASES)
@pytest.mark.parametrize("first", ["control", "relays"])
def test_a_fleet_upgrades_in_mid_call_with_no_frame_lost(empty_cluster, request, first, database):
    cluster = empty_cluster
    start_previous_controls(cluster, request, database)
    relays = [PREVIOUS.start_relay(cluster) for _ in range(2)]
    recording = speech.write_recording(cluster.folder / "long.wav", seconds=180)
    calls = [Call(cluster, release, recording) for release in RELEASES]

    # The replica that follows goes first, so today's starts while 0.2.0's leads.
    controls = cluster.controls[::-1]
    for step, service in enumerate(controls + relays if first == "control" else relays + controls):
        CURRENT.replace(service)
        wait_until(lambda: relays_up(cluster) == 2, "both relays")
        CURRENT.ctl(cluster, "ban", calls[0].room, f"banned-at-{step}")  # Exit code 0: it is applied.

    def carried():
        return sum(relay.metric("wilco_relay_frames_out_total") for relay in relays)
    before = carried()
    wait_until(lambda: carried() > before + 200, "speech through the upgraded fleet")
    for call in calls:
        call.assert_moved_with_no_loss()
    assert len(yaml.safe_load(CURRENT.ctl(cluster, "-o", "json", "bans"))["bans"]) == step + 1


@pytest.mark.parametrize("release", RELEASES, ids=name_of)
def test_its_clients_wait_on_a_relay_of_either_version_for_a_late_balancer(empty_cluster, release):
    cluster, port = empty_cluster, free_port()
    cluster.start_control()
    leaving = release.start_relay(cluster)
    recording = speech.write_recording(cluster.folder / "long.wav", seconds=60)
    call = Call(cluster, PREVIOUS, recording, listeners=[PREVIOUS])
    with Proxy(port, tcp=False, udp=False) as balancer:
        cluster.start_relay("--advertise", balancer.address, port=port)
        leaving.send_signal(signal.SIGTERM)
        wait_until(lambda: cluster.control.metric("wilco_control_unreachable_workers") == 1, "the verdict")
        balancer.udp = True
        assert leaving.wait() == 0
        call.assert_moved_with_no_loss()
