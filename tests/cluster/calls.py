from machine import AS_PLAYER
from rig import speech, wait_until


class Calls:
    """Rooms in each of which one bot talks to another without a pause, from the players' host."""

    def __init__(self, processes, wilcoctl, rooms=("one", "two")):
        recording = speech.write_recording(processes.folder / "long.wav", seconds=600)

        def join(room, player, *flags):
            token = wilcoctl("session", "admit", room, player, "--team", "blue")
            return processes.bot(token, *flags, name=f"{room}-{player}", launcher=AS_PLAYER)
        self.listeners = [join(room, "listener") for room in rooms]
        self.talkers = [join(room, "talker", "--say", recording) for room in rooms]
        for listener in self.listeners:
            listener.wait_for("transmission_start")

    def relays(self):
        """For each room, those that have served it, in order."""
        return [[event["relay"] for event in bot.events("connected")] for bot in self.listeners]

    def assert_moved_with_no_loss(self):
        wait_until(lambda: all(len(visited) > 1 for visited in self.relays()), "every room to have moved")
        for talker, listener, visited in zip(self.talkers, self.listeners, self.relays()):
            assert talker.running and not listener.events("transmission_end"), listener.events()
            sent = talker.finish()["frames_sent"]
            listener.wait_for("transmission_end")
            heard = listener.finish()
            print(f"{heard['frames_received']} of {sent} frames heard, through {visited}")
            assert heard["frames_received"] == sent > 0, heard
