"""Who hears a game's player when their nets change under them. tests/sim/clients has every combination."""

import pytest

from libwilco import Client
from rig import speech
from rig.process import wait_until
from rig.proxy import Proxy

FOR_TONES = {"noise_filter": "off", "vad": "off"}
PARTY_FIRST = "nets: [{id: party, kind: private, default: true, members: [ann,bob]}, {id: all, kind: global}]"
REFUSED_NOT_MEMBER = 4


def apply_nets(cluster, room, text):
    path = cluster.folder / "nets.yaml"
    path.write_text(text)
    cluster.ctl("room", "create", room)
    cluster.ctl("net", "apply", "-f", path, "--room", room)


@pytest.fixture
def ann(libwilco):
    with Client(libwilco, **FOR_TONES) as client:
        yield client


def join(client, token):
    client.call("join", token)
    client.run_until(lambda _: client.is_connected(), hz=730)


def talk_until_heard(client, listener):
    client.set_key(True)
    client.run_until(lambda _: listener.events("transmission_start"), hz=730)


def expect_heard_only_after_a_new_press(ann, eve, net):
    ann.hum(730, 0.7)
    assert not eve.events("transmission_start")
    ann.set_key(False)
    ann.hum(0, 0.1)
    ann.call("select_net", net)
    talk_until_heard(ann, eve)


def test_a_key_pressed_after_leaving_the_default_net_is_refused(cluster, ann):
    apply_nets(cluster, "match", PARTY_FIRST)
    eve = cluster.bot(cluster.admit("match", "eve", team="red"))
    join(ann, cluster.admit("match", "ann", team="blue"))
    cluster.ctl("net", "members", "match", "party", "--remove", "ann")
    ann.hum(0, 0.3)
    ann.set_key(True)
    ann.run_until(lambda _: ann.hud("refusal") or eve.events("transmission_start"), hz=730)
    assert (ann.hud("keyed_net"), ann.hud("refusal")) == ("party", REFUSED_NOT_MEMBER)
    expect_heard_only_after_a_new_press(ann, eve, "all")


def test_a_key_held_across_a_join_sends_nothing_to_the_new_room(cluster, ann):
    apply_nets(cluster, "lobby", PARTY_FIRST)
    apply_nets(cluster, "match", "nets: [{id: all, kind: global}]")
    bob = cluster.bot(cluster.admit("lobby", "bob"))
    eve = cluster.bot(cluster.admit("match", "eve", team="red"))
    join(ann, cluster.admit("lobby", "ann"))
    talk_until_heard(ann, bob)
    join(ann, cluster.admit("match", "ann", team="blue"))
    expect_heard_only_after_a_new_press(ann, eve, "")


def test_a_key_held_across_a_change_of_team_sends_nothing_to_the_new_team(cluster, ann):
    bob = cluster.bot(cluster.admit("match", "bob", team="blue"))
    eve = cluster.bot(cluster.admit("match", "eve", team="red"))
    join(ann, cluster.admit("match", "ann", team="blue"))
    talk_until_heard(ann, bob)
    cluster.api.UpdateSession(room="match", session={"player": "ann", "team": "red"})
    expect_heard_only_after_a_new_press(ann, eve, "")


class LosesLargeDatagrams(Proxy):
    """On the way to the clients, while `losing`."""

    losing = False

    def _datagram_out(self, upstream, client):
        data = upstream.recv(2048)
        if not self.losing or len(data) < 500:
            self._front.sendto(data, client)


def test_frames_that_overtake_a_lost_briefing_take_their_net(empty_cluster, tmp_path):
    cluster = empty_cluster
    with LosesLargeDatagrams(0) as link:
        cluster.start_control()
        relay = cluster.start_relay("--advertise", link.address)
        link.target = ("127.0.0.1", relay.port)
        nets = ", ".join(f"{{id: net-{i}, kind: global}}" for i in range(14))
        apply_nets(cluster, "match", f"nets: [{nets}]")
        cluster.bot(cluster.admit("match", "ann"), "--say", speech.write_recording(tmp_path / "long.wav", 25))
        link.losing = True
        bob = cluster.bot(cluster.admit("match", "bob"), connected=False)
        wait_until(lambda: relay.metric("wilco_relay_frames_out_total") > 10, "frames for Bob")
        assert not bob.events("connected")
        link.losing = False
        assert bob.wait_for("transmission_start")["net"] == "net-0"
