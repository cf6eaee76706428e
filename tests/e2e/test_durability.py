"""What an answer from control promises."""

import random
import signal
import time

import pytest

from rig import speech, types_pb2, wait_until
from rig.background import Conversations, Writers


def test_fifty_kills_lose_no_acknowledged_write_and_no_frame(cluster):
    conversations = Conversations(cluster)
    pauses = random.Random(1)
    with Writers([cluster.connect("game") for _ in range(4)]) as writers:
        for _ in range(50):
            writers.wait_for_more()
            time.sleep(pauses.uniform(0, 0.02))
            cluster.control.kill()
            cluster.control.start().wait_ready()
    conversations.assert_no_frame_was_lost()
    assert not writers.lost(cluster.api)


@pytest.mark.parametrize("method, fields", [
    ("MutePlayer", {"player": "ann"}),
    ("KickPlayer", {"player": "ann"}),
    ("KickPlayer", {"player": "bob"}),
    ("UpdateSession", {"session": {"player": "ann", "team": "blue"}}),
    ("UpdateSession", {"session": {"player": "bob", "team": "blue"}}),
    ("UpdateSession", {"session": {"player": "bob", "blocked_players": ["ann"]}}),
])
def test_no_frame_follows_the_old_state_once_a_write_is_applied(cluster, tmp_path, method, fields):
    words = speech.write_recording(tmp_path / "long.wav", 60)
    listener = cluster.bot(cluster.admit("match", "bob", team="red"))
    cluster.bot(cluster.admit("match", "ann", team="red"), "--say", words)
    # Nobody hears this one. Its frames show that the relay has had the time to send more.
    cluster.bot(cluster.admit("match", "metronome", team="green"), "--say", words)
    listener.wait_for("transmission_start")

    assert getattr(cluster.api, method)(room="match", **fields).state == types_pb2.WRITE_STATE_APPLIED
    sent = cluster.relay.metric("wilco_relay_frames_out_total")
    taken = cluster.relay.metric("wilco_relay_frames_in_total")
    wait_until(lambda: cluster.relay.metric("wilco_relay_frames_in_total") > taken + 20)
    assert 0 < listener.finish()["frames_received"] <= sent == cluster.relay.metric(
        "wilco_relay_frames_out_total")


def test_a_write_that_a_relay_has_not_confirmed_is_pending_and_then_holds(cluster, speech_file):
    token = cluster.admit("match", "ann", team="red")
    cluster.relay.send_signal(signal.SIGSTOP)
    assert "pending" in cluster.ctl("mute", "match", "ann", expect=6).stderr
    cluster.relay.send_signal(signal.SIGCONT)
    wait_until(lambda: cluster.api.UpdateRoom(room="match").state == types_pb2.WRITE_STATE_APPLIED)
    cluster.bot(token, "--say", speech_file).wait_for("refused", reason="muted")
