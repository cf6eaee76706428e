"""Recorded speech through the real services reaches the right players, and nobody else."""

import numpy
import pytest
import soundfile

from rig import speech, wait_until

PLAYERS = {
    "wingman": {"team": "red", "formation": "viper", "position": (3000, 0, 0)},
    "teammate": {"team": "red", "formation": "cobra", "position": (3000, 1, 0)},
    "enemy": {"team": "blue", "position": (0, -100, 50)},
    "spectator": {},
}
NETS = [
    {"id": kind, "kind": f"NET_KIND_{kind.upper()}"}
    for kind in ("team", "flight", "proximity", "atc", "global")
] + [{"id": "private", "kind": "NET_KIND_PRIVATE", "members": ["lead", "spectator"]}]
AUDIENCES = {
    "team": {"wingman", "teammate"},
    "flight": {"wingman"},
    "proximity": {"wingman", "enemy"},
    "atc": set(PLAYERS),
    "global": set(PLAYERS),
    "private": {"spectator"},
}


def test_a_teammate_hears_the_speech_and_nobody_else_gets_a_frame(cluster, speech_file, tmp_path):
    def join(player, *flags):
        token = cluster.ctl("session", "admit", "match", player, *flags).stdout
        return cluster.bot(token, "--record", tmp_path / f"{player}.wav", "--set", "radio_effect=false")

    teammate, enemy, spectator = join("bob", "--team", "red"), join("eve", "--team", "blue"), join("sam")
    token = cluster.admit("match", "ann", team="red", callsign="Viper 1")
    said = cluster.bot(token, "--say", speech_file, "--net", "team").stats()
    teammate.wait_for("transmission_end")

    assert teammate.events("transmission_start", net="team", callsign="Viper 1")
    assert teammate.finish()["frames_received"] == said["frames_sent"] > 100
    assert said["frames_received"] == 0
    assert enemy.finish()["frames_received"] == spectator.finish()["frames_received"] == 0
    assert speech.likeness(speech_file, tmp_path / "bob.wav") > 0.85
    assert not numpy.any(soundfile.read(tmp_path / "eve.wav")[0])


def test_joining_and_leaving_a_private_net_count_in_mid_transmission(cluster, tmp_path):
    party = {"id": "party", "kind": "NET_KIND_PRIVATE", "members": ["ann"]}
    cluster.api.CreateRoom(room="match", nets={"nets": [party]})
    bob = cluster.bot(cluster.admit("match", "bob"))
    words = speech.write_recording(tmp_path / "long.wav", 60)
    ann = cluster.bot(cluster.admit("match", "ann"), "--say", words)
    wait_until(lambda: cluster.relay.metric("wilco_relay_talkers") == 1)
    assert cluster.relay.metric("wilco_relay_frames_out_total") == 0

    cluster.api.UpdateNetMembers(room="match", net="party", add=["bob"])
    bob.wait_for("transmission_start", net="party")
    cluster.api.UpdateNetMembers(room="match", net="party", remove=["bob"])
    delivered = cluster.relay.metric("wilco_relay_frames_out_total")
    bob.wait_for("transmission_end")
    cluster.api.UpdateNetMembers(room="match", net="party", remove=["ann"])
    ann.wait_for("refused", reason="not_member")
    assert cluster.relay.metric("wilco_relay_frames_out_total") == delivered


def test_a_muted_player_is_not_heard_and_still_hears(cluster, speech_file, tmp_path):
    ann, bob, cat = (cluster.admit("match", player, team="red") for player in ("ann", "bob", "cat"))
    cluster.ctl("mute", "match", "ann")
    listener = cluster.bot(cat)
    muted = cluster.bot(ann, "--say", speech_file, "--seconds", 600)
    muted.wait_for("refused", reason="muted")
    said = cluster.bot(bob, "--say", speech.write_recording(tmp_path / "short.wav", 1)).stats()
    for bot in (muted, listener):
        bot.wait_for("transmission_end")
        assert bot.finish()["frames_received"] == said["frames_sent"] > 0
    assert [event["callsign"] for event in listener.events("transmission_start")] == ["bob"]


def test_each_kind_of_net_reaches_its_audience(cluster, tmp_path):
    cluster.api.CreateRoom(room="match", nets={"nets": NETS})
    bots = {player: cluster.bot(cluster.admit("match", player, **fields)) for player,
            fields in PLAYERS.items()}
    lead = cluster.admit("match", "lead", team="red", position=(0, 0, 0))
    cluster.api.UpdateFormations(
        room="match", formations=[{"id": "viper", "anchor": "lead", "members": ["wingman"]}])
    words = speech.write_recording(tmp_path / "words.wav", 0.3)
    sent = {net: cluster.bot(lead, "--say", words, "--net", net).stats()["frames_sent"] for net in AUDIENCES}

    for player, bot in bots.items():
        nets = [net for net, audience in AUDIENCES.items() if player in audience]
        bot.wait_for("transmission_end", count=len(nets))
        assert bot.finish()["frames_received"] == sum(sent[net] for net in nets), player
        assert [event["net"] for event in bot.events("transmission_start")] == nets, player


@pytest.mark.parametrize("order, fields, reason", [
    ("UpdateSession", {"session": {"player": "ann", "transmit_nets": {"ids": ["flight"]}}}, "not_allowed"),
    ("UpdateSession", {"session": {"player": "ann"}, "update_mask": {"paths": ["team"]}}, "not_member"),
    ("UpdateRoom", {"voice_enabled": False}, "voice_off"),
])
def test_a_refused_talker_learns_why(cluster, speech_file, order, fields, reason):
    token = cluster.admit("match", "ann", team="red")
    getattr(cluster.api, order)(room="match", **fields)
    cluster.bot(token, "--say", speech_file, "--net", "team").wait_for("refused", reason=reason)
    assert cluster.relay.metric("wilco_relay_frames_out_total") == 0
