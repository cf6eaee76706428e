"""One of everything that 0.2.0 stores, and the checks that it still reads the same and still has effect."""

import json

import grpc
import pytest

from rig import Api

from .release import CURRENT, PREVIOUS

DEFAULT_NETS = [{"id": "team", "kind": "NET_KIND_TEAM", "name": "Команда", "default": True, "hiss": 0.25},
                {"id": "near", "kind": "NET_KIND_PROXIMITY", "range_m": 80, "signal_fade": True},
                {"id": "staff", "kind": "NET_KIND_PRIVATE", "members": ["ann", "bob", "eve"]}]
OWN_NETS = [{"id": "strike", "kind": "NET_KIND_FLIGHT", "scope": "FORMATION_LEVEL_PACKAGE", "max_talkers": 2},
            {"id": "tanker", "kind": "NET_KIND_PRIVATE", "members": ["cat"], "radio_effect": False}]
WEEK = {"seconds": 7 * 24 * 3600}
ROOMS = ("match", "eu-league", "silent")
# Facts of the running processes, which no database holds.
LIVE_FIELDS = {"connected", "link", "relay", "worker", "epoch"}


def _without_live_fields(value):
    if isinstance(value, dict):
        return {key: _without_live_fields(each) for key, each in value.items() if key not in LIVE_FIELDS}
    return [_without_live_fields(each) for each in value] if isinstance(value, list) else value


class StoredState:
    def __init__(self, cluster):
        """Fills the cluster's control."""
        self._cluster = cluster
        self._fill_match(cluster.api)
        self._fill_other_rooms(cluster.api)
        self._moderate(cluster.api)
        self._make_keys(cluster.api)
        self.written = self.read()
        assert all(self.written.values()), self.written

    def _fill_match(self, api):
        admit = self._cluster.admit
        api.SetDefaultNets(nets={"nets": DEFAULT_NETS})
        self.tokens = {"ann": admit("match", "ann", team="red", callsign="Viper '1' ✈",
                                    position=(1, 2.5, -3))}
        api.RotateSecret()  # So that the tokens are of two cluster secrets.
        self.tokens |= {player: admit("match", player, team="red") for player in ("eve", "loud", "rude")}
        self.tokens["bob"] = self._admit_bob(api)
        api.UpdateNetMembers(room="match", net="staff", remove=["eve"], add=["loud"])

    @staticmethod
    def _admit_bob(api):
        session = {"player": "bob", "team": "red", "priority": 2, "blocked_players": ["rude", "mal"],
                   "transmit_nets": {"ids": ["team"]}}
        return api.AdmitSession(room="match", session=session, request_id="bob-1").token

    def _fill_other_rooms(self, api):
        api.CreateRoom(room="eu-league", region="eu", nets={"nets": OWN_NETS})
        api.BatchAdmitSessions(room="eu-league", sessions=[
            {"player": f"pilot-{n}", "team": "blue", "formation": f"flight-{n // 4}"} for n in range(600)])
        self._cluster.admit("eu-league", "cat", monitor=True)
        api.UpdateFormations(room="eu-league", formations=[
            {"id": "strike", "level": "FORMATION_LEVEL_PACKAGE"},
            {"id": "viper", "parent": "strike", "anchor": "pilot-0", "members": ["pilot-1"]}])
        api.CreateRoom(room="silent")
        api.UpdateRoom(room="silent", voice_enabled=False)

    @staticmethod
    def _moderate(api):
        api.MutePlayer(room="match", player="loud", duration=WEEK, reason="music")
        api.MutePlayer(all_rooms=True, player="louder")
        api.KickPlayer(room="match", player="rude", reason="языком")
        api.BanPlayer(room="match", player="mal", duration=WEEK, reason="it's \"spam\"")
        api.BanPlayer(all_rooms=True, player="worse")

    def _make_keys(self, api):
        self._prefixed = api.CreateKey(key={"id": "eu", "role": "ROLE_GAME", "room_prefix": "eu-"}).secret
        self._revoked = api.CreateKey(key={"id": "leaked", "role": "ROLE_ADMIN"}).secret
        api.RevokeKey(id="leaked")
        self._cluster.connect(key=self._prefixed).BanPlayer(all_rooms=True, player="banned-in-eu")
        # A copy, since control writes its own again at each start.
        self._credentials = self._cluster.folder / "admin-of-0.2.0.yaml"
        self._credentials.write_text(self._cluster.control.credentials().read_text())

    def read(self):
        """Through 0.2.0's wilcoctl, which prints the fields that it knows and no later ones."""
        lists = [("room", "list"), ("net", "list"), ("key", "list"), ("mutes",), ("bans",),
                 ("audit", "--limit", "1000"), ("formation", "list", "eu-league"),
                 *(("session", "list", room) for room in ROOMS[:2]),
                 *(("net", "list", "--room", room) for room in ROOMS)]
        return {command: _without_live_fields(json.loads(
            PREVIOUS.ctl(self._cluster, "-o", "json", *command, credentials=self._credentials)))
            for command in lists}

    def assert_reads_the_same(self):
        now = self.read()
        for command, written in self.written.items():
            if command[0] == "audit":  # An upgrade or a restore may add entries of its own.
                assert now[command]["entries"][-len(written["entries"]):] == written["entries"]
            else:
                assert now[command] == written, command

    def assert_in_force(self, speech_file):
        self._assert_refusals()
        assert self._admit_bob(self._cluster.api) == self.tokens["bob"], "a repeated request has one answer"
        bob, eve = (CURRENT.bot(self._cluster, self.tokens[player]) for player in ("bob", "eve"))
        muted = CURRENT.bot(self._cluster, self.tokens["loud"], "--say", speech_file)
        assert muted.wait_for("refused")["reason"] == "muted"
        sent = CURRENT.bot(self._cluster, self.tokens["ann"], "--net", "staff", "--say", speech_file).stats()
        bob.wait_for("transmission_end", player="ann", net="staff")
        assert bob.finish()["frames_received"] == sent["frames_sent"] > 0
        assert eve.finish()["frames_received"] == 0, "she was taken off the net"
        kicked, = self._cluster.api.SetRoomState(room="match", sessions=[{"player": "rude"}]).admissions
        assert kicked.refusal and not kicked.token

    def _assert_refusals(self):
        def refused(key, room, player):
            api = Api(self._credentials, key=key)
            with api.channel, pytest.raises(grpc.RpcError) as error:
                api.AdmitSession(room=room, session={"player": player})
            return error.value.code().name
        for key, room, player in ((None, "match", "mal"), (None, "other", "worse"),
                                  (None, "eu-league", "banned-in-eu"), (self._prefixed, "match", "new")):
            assert refused(key, room, player) == "PERMISSION_DENIED", player
        assert refused(self._revoked, "match", "new") == "UNAUTHENTICATED"
