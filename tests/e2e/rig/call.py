import time

from .process import wait_until

FRAMES_A_SECOND = 50


class Call:
    """One talker in mid-transmission, a listener, and a client who hears nothing."""

    def __init__(self, cluster, speech):
        def join(player, team, *flags):
            token = cluster.ctl("session", "admit", "match", player, "--team", team).stdout
            return cluster.bot(token, *flags)

        self.listener, self.idle = join("bob", "red"), join("eve", "blue")
        self.talker = join("ann", "red", "--say", speech)
        self.listener.wait_for("transmission_start")

    def seconds_until_all_are_on(self, relay, since):
        for bot in (self.talker, self.listener, self.idle):
            bot.wait_for("connected", relay=relay.name)
        return time.monotonic() - since

    def seconds_unheard(self, relay):
        """Ends the call, once the relay has carried some of it."""
        wait_until(lambda: relay.metric("wilco_relay_frames_out_total") >= 25, "speech on the new relay")
        sent = self.talker.finish()["frames_sent"]
        wait_until(lambda: len(self.listener.events("transmission_end")) == self.clicks(), "the last squelch")
        return (sent - self.listener.finish()["frames_received"]) / FRAMES_A_SECOND

    def clicks(self):
        return len(self.listener.events("transmission_start"))
