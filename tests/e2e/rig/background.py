"""Work that goes on while a test breaks things."""

import itertools
import threading
import time

import grpc

from . import speech
from .api import game_pb2
from .process import wait_until


class Writers:
    """Admit players as fast as they can, and remember which were acknowledged."""

    def __init__(self, apis):
        self.acknowledged = []
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._write, args=each) for each in enumerate(apis)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _write(self, number, api):
        for count in itertools.takewhile(lambda _: not self._stop.is_set(), itertools.count()):
            room, player = f"load-{number}-{count // 1000}", str(count)
            try:
                api.AdmitSession(room=room, session={"player": player}, timeout=2)
                self.acknowledged.append((room, player))
            except grpc.RpcError:
                time.sleep(0.01)

    def wait_for_more(self):
        before = len(self.acknowledged)
        wait_until(lambda: len(self.acknowledged) > before + len(self._threads), "writes to succeed")

    def lost(self, api):
        rooms = {room for room, _ in self.acknowledged}
        stored = {(room, session.player)
                  for room in rooms for session in api.ListSessions(room=room, page_size=1000).sessions}
        return set(self.acknowledged) - stored


class Conversations:
    """One pair talks on the team net, and one on the proximity net, in range only by a streamed position."""

    def __init__(self, cluster):
        words = speech.write_recording(cluster.folder / "long.wav", 280)
        tokens = {
            "team": [cluster.admit("match", player, team="red") for player in ("ann", "bob")],
            "proximity": [cluster.admit("match", "cat", (0, 0, 0)),
                          cluster.admit("match", "dan", (9000, 0, 0))],
        }
        closer = game_pb2.StreamPositionsRequest(room="match", positions=[{"player": "dan", "x": 100}])
        list(cluster.api.StreamPositions(iter([closer])))
        cluster.api.UpdateRoom(room="match")
        self._pairs = []
        for net, (talker, listener) in tokens.items():
            hears = cluster.bot(listener)
            self._pairs.append((cluster.bot(talker, "--say", words, "--net", net), hears))
            hears.wait_for("transmission_start")

    def assert_no_frame_was_lost(self):
        for talker, listener in self._pairs:
            assert talker.running
            sent = talker.finish()["frames_sent"]
            listener.wait_for("transmission_end")
            assert listener.finish()["frames_received"] == sent > 0
            assert len(listener.events("transmission_start")) == 1
