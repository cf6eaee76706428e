"""People keep talking while relays die, go silent, stall, lose control and are replaced."""

import signal
import time

import yaml

from rig.call import Call
from rig.load import Load
from rig.namespaces import FAR, NEAR, private_network
from rig.process import BIN, Process, wait_until
from rig.proxy import Proxy
from rig.services import Relay
from rig.stall import stalled_worker


def test_a_killed_relay(cluster, long_speech):
    call = Call(cluster, long_speech)
    spare = cluster.start_relay()
    killed_at = time.monotonic()
    cluster.relay.kill()
    back, unheard = call.seconds_until_all_are_on(spare, killed_at), call.seconds_unheard(spare)
    print(f"all back in {back:.2f} s; {unheard:.2f} s of speech unheard")
    assert back < 3 and unheard < 1 and call.clicks() == 1


def test_a_host_that_goes_silent(empty_cluster, long_speech):
    cluster = empty_cluster
    with private_network() as far:
        control = cluster.start_control(host=NEAR)
        doomed = Relay(cluster.folder, "doomed", control.credentials("relay"), host=FAR)
        doomed.command = far.launcher + doomed.command
        cluster.own(doomed)
        wait_until(lambda: "relay up" in control.log, "the far relay")
        call = Call(cluster, long_speech)
        spare = cluster.start_relay(host=NEAR)
        silent_at = time.monotonic()
        far.go_silent()
        back = call.seconds_until_all_are_on(spare, silent_at)
        wait_until(lambda: spare.metric("wilco_relay_frames_out_total") > 0, "speech on the new relay")
        heard = time.monotonic() - silent_at
        print(f"all back in {back:.2f} s; heard again in {heard:.2f} s")
        assert back < 4 and heard < 4


def test_a_stalled_worker_fails_health_and_loses_its_rooms(cluster, long_speech):
    call = Call(cluster, long_speech)
    spare = cluster.start_relay()
    with stalled_worker(cluster.relay):
        wait_until(lambda: cluster.relay.get("/healthz")[0] == 503, "health to fail")
        call.seconds_until_all_are_on(spare, 0)
    wait_until(lambda: cluster.relay.get("/healthz")[0] == 200, "health to return")
    wait_until(lambda: cluster.relay.metric("wilco_relay_rooms") == 0, "the room to be let go")


def test_a_relay_cut_off_from_control_does_not_keep_the_room(empty_cluster, long_speech):
    cluster = empty_cluster
    control = cluster.start_control()
    with Proxy(control.port) as wire:
        credentials = cluster.folder / "through-proxy.yaml"
        direct = yaml.safe_load(control.credentials("relay").read_text())
        credentials.write_text(yaml.safe_dump(direct | {"address": wire.address}))
        cut_off = cluster.start_relay(credentials=credentials)
        call = Call(cluster, long_speech)
        spare = cluster.start_relay()
        # Once this is applied, the first relay knows of the second.
        cluster.api.MutePlayer(room="match", player="eve")
        cut_at = time.monotonic()
        wire.tcp = False
        mute = cluster.own(Process(cluster.folder, "mute", [
            BIN / "wilcoctl", "--credentials", control.credentials(), "mute", "match", "ann"]))
        back = call.seconds_until_all_are_on(spare, cut_at)
        print(f"all on the other relay in {back:.2f} s")
        assert back < 5
        mute.wait()
        call.talker.wait_for("refused", reason="muted")
        call.listener.wait_for("transmission_end")
        wait_until(lambda: cut_off.metric("wilco_relay_rooms") == 0, "the cut-off relay to let go")
        assert spare.metric("wilco_relay_frames_out_total") == 0


def test_a_token_outlives_every_relay_that_it_names(empty_cluster):
    cluster = empty_cluster
    with Proxy(0) as front_door:
        cluster.start_control("--entry-address", front_door.address)
        first = cluster.start_relay()
        token = cluster.admit("match", "ann")
        first.kill()
        front_door.target = ("127.0.0.1", cluster.start_relay(name="new").port)
        assert cluster.bot(token).events("connected", relay="new")


def test_a_room_goes_to_its_region_and_elsewhere_when_that_has_no_relay(cluster):
    east, west = (cluster.start_relay("--region", region) for region in ("east", "west"))
    for number in range(3):
        admitted = cluster.api.AdmitSession(room=f"room-{number}", region="west", session={"player": "ann"})
        bot = cluster.bot(admitted.token)
        assert bot.events("connected", relay=west.name)
    assert west.stop() == 0
    assert bot.wait_for("connected", 2)["relay"] in (cluster.relay.name, east.name)


def test_draining_and_replacing_every_relay_loses_nothing(cluster):
    def clients_of(relay):
        return relay.metric("wilco_relay_connections")

    first = cluster.relay
    load = cluster.own(Load(cluster, "battle", 8)).wait_until_measuring()
    assert clients_of(first) == 1024
    second = cluster.start_relay()
    cluster.ctl("relay", "drain", first.name)
    wait_until(lambda: clients_of(first) == 0 and clients_of(second) == 1024, "the drain")
    assert first.stop() == 0

    third = cluster.start_relay()
    assert second.stop() == 0

    fourth = cluster.start_relay()
    third.send_signal(signal.SIGTERM)
    wait_until(lambda: fourth.metric("wilco_relay_rooms") > 0, "the move to begin")
    cluster.control.kill()
    wait_until(lambda: fourth.metric("wilco_relay_control_connected") == 0, "control to be missed")
    cluster.control.start().wait_ready()
    assert third.wait() == 0
    assert clients_of(fourth) == 1024

    report = load.finish()
    print(report)
    assert (report["lost_frames"], report["wrong_frames"], report["extra_clicks"]) == (0, 0, 0)
    assert report["frames_per_second"] > 200_000


def test_a_restarted_control_learns_who_is_connected_and_talking(cluster, long_speech):
    Call(cluster, long_speech)
    cluster.control.kill()
    cluster.control.start().wait_ready()

    def statuses():
        return {each.player: each.status for each in cluster.api.ListSessions(room="match").sessions}

    wait_until(lambda: statuses()["ann"].transmitting_on == "team", "the transmission to be known")
    wait_until(lambda: all(status.connected for status in statuses().values()), "everyone to be known")
