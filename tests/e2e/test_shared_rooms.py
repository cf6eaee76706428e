"""What one service has done in a room survives the restarts of control and of the others."""

import json

import grpc
import pytest

from rig import wait_until
from rig.game import Game


def sessions(cluster):
    return {session.player: session for session in cluster.api.ListSessions(room="match").sessions}


def restriction_players(answer):
    return [restriction.player for restriction in answer]


@pytest.mark.parametrize("role", ["admin", "game"])
def test_a_recorder_keeps_its_session_when_control_restarts_under_a_game(cluster, role):
    with Game(cluster) as game:
        game.send("join match ann red")
        game.endings()
        token = cluster.ctl("session", "admit", "match", "recorder", "--monitor",
                            credentials=cluster.control.credentials(role)).stdout.strip()
        recorder = cluster.bot(token)
        game.sit_out_a_restart()
    assert list(sessions(cluster)) == ["ann", "recorder"]
    assert not recorder.events("disconnected")


def test_an_operators_changes_stay_when_control_restarts_under_a_game(cluster):
    with Game(cluster) as game:
        game.send("join match ann red", "join match bob red", "join match cat red", "lead match ann bob",
                  "nets match all")
        game.endings()
        cluster.ctl("session", "update", "match", "bob", "--team", "blue", "--transmit-nets", "")
        cluster.ctl("session", "remove", "match", "cat")
        cluster.api.UpdateFormations(room="match", formations=[{"id": "staff"}], remove=["viper"])
        cluster.api.UpdateNets(room="match", nets=[{"id": "staff", "kind": "NET_KIND_PRIVATE"}])
        cluster.api.UpdateNetMembers(room="match", net="staff", add=["ann"])

        def state():
            described = [(s.player, s.team, s.HasField("transmit_nets")) for s in sessions(cluster).values()]
            return described, cluster.api.ListFormations(room="match"), cluster.api.ListNets(room="match")
        before = state()
        game.sit_out_a_restart()
        assert state() == before
        assert [event[2] for event in game.events("refused")] == ["cat"]


def test_a_game_that_restarts_states_only_its_own_share(cluster):
    game = cluster.connect("game")
    nets = {"nets": [{"id": "staff", "kind": "NET_KIND_PRIVATE"}]}
    game.SetRoomState(room="match", sessions=[{"player": "ann"}, {"player": "bob"}],
                      formations=[{"id": "old"}], nets=nets)
    cluster.admit("match", "recorder", monitor=True)
    cluster.api.UpdateSession(room="match", session={"player": "ann", "transmit_nets": {}, "priority": 1})
    cluster.api.UpdateFormations(room="match", formations=[{"id": "referees"}])
    cluster.api.UpdateNetMembers(room="match", net="staff", add=["ann"])

    game.SetRoomState(room="match", sessions=[{"player": "ann", "priority": 2}], nets=nets)
    ann = sessions(cluster)["ann"]
    assert list(sessions(cluster)) == ["ann", "recorder"]
    assert (ann.HasField("transmit_nets"), ann.priority, ann.private_nets) == (True, 2, ["staff"])
    assert [formation.id for formation in game.ListFormations(room="match").formations] == ["referees"]

    cluster.api.SetRoomState(room="match", sessions=[{"player": "ann"}])
    assert list(sessions(cluster)) == ["ann"]


def test_a_game_with_a_new_key_takes_over_from_its_old_one(cluster):
    cluster.connect("game").SetRoomState(room="match", sessions=[{"player": "ann"}, {"player": "bob"}])
    secret = cluster.api.CreateKey(key={"id": "new", "role": "ROLE_GAME"}).secret
    cluster.connect(key=secret).SetRoomState(room="match", sessions=[{"player": "ann"}])
    assert list(sessions(cluster)) == ["ann"]


def test_bans_mutes_and_kicks_outlive_an_empty_room_but_not_its_deletion(empty_cluster):
    cluster = empty_cluster
    cluster.start_control("--room-ttl", "1s")
    cluster.start_relay()
    cluster.admit("match", "kicked")
    cluster.ctl("ban", "match", "banned", "--for", "7d")
    cluster.ctl("mute", "match", "timed", "--for", "1h")
    cluster.ctl("mute", "match", "untimed")
    cluster.ctl("kick", "match", "kicked")
    wait_until(lambda: not cluster.api.ListRooms().rooms, "the room to expire")

    assert restriction_players(cluster.api.ListBans(room="match").bans) == ["banned"]
    players = [{"player": player} for player in ("banned", "kicked", "timed", "untimed")]
    answer = cluster.api.SetRoomState(room="match", sessions=players)
    assert [bool(admission.token) for admission in answer.admissions] == [False, False, True, True]
    assert [session.status.muted for session in sessions(cluster).values()] == [True, True]

    cluster.api.SetRoomState(room="match")
    wait_until(lambda: not cluster.api.ListRooms().rooms, "the room to expire")
    cluster.api.DeleteRoom(room="match")
    assert not cluster.api.ListBans().bans and not cluster.api.ListMutes().mutes


def test_a_kick_is_remembered_behind_a_thousand_more(cluster):
    others = [f"p{number}" for number in range(1001)]
    cluster.api.BatchAdmitSessions(room="match", sessions=[{"player": player} for player in ["eve", *others]])
    cluster.api.KickPlayer(room="match", player="eve")
    for call in [cluster.api.start("KickPlayer", room="match", player=player) for player in others]:
        call.result()
    answer = cluster.api.SetRoomState(room="match", sessions=[{"player": "eve"}])
    assert "kicked" in answer.admissions[0].refusal


def test_a_games_short_mute_does_not_cut_a_moderators_long_one(cluster):
    cluster.admit("match", "eve")
    cluster.ctl("mute", "match", "eve")
    mute = cluster.connect("game").MutePlayer(room="match", player="eve", duration={"seconds": 5}).mute
    assert mute.actor == "admin" and not mute.HasField("expire_time")


def test_a_player_gets_a_new_token_once_the_first_relays_have_all_been_replaced(cluster):
    with Game(cluster) as game:
        game.send("join match ann red", "join match bob red")
        game.endings()
        bob = cluster.bot(*game.tokens("bob"))
        cluster.start_relay()
        assert cluster.relay.stop() == 0
        wait_until(lambda: len(game.tokens("ann")) == 2, "ann's token to be renewed")
        cluster.bot(game.tokens("ann")[1])
        assert cluster.ctl("session", "token", "match", "ann").stdout.strip() == game.tokens("ann")[1]
        assert not bob.events("disconnected")


def test_tokens_that_a_client_could_not_receive_are_refused_before_they_are_stored(empty_cluster):
    cluster = empty_cluster
    long_names = (".".join([word * 15] * 4) + ".invalid:7400" for word in ("east", "west", "left"))
    cluster.start_control("--entry-address", ",".join(long_names))
    cluster.start_relay()
    crowd = [{"player": f"{number:064}"} for number in range(4000)]
    with pytest.raises(grpc.RpcError) as refusal:
        cluster.api.SetRoomState(room="match", sessions=crowd)
    assert not cluster.api.ListRooms().rooms
    assert "max_response_bytes" in refusal.value.details()

    file = cluster.folder / "state.json"
    file.write_text(json.dumps({"sessions": crowd}))
    answer = cluster.ctl_json("--timeout", "30s", "room", "set-state", "match", "-f", file)
    assert len(answer["admissions"]) == 4000


def test_pages_of_large_sessions_are_cut_by_size(cluster):
    blocked = [f"{number:064}" for number in range(250)]
    cluster.api.BatchAdmitSessions(
        room="match",
        sessions=[{"player": f"p{number}", "blocked_players": blocked} for number in range(500)])
    listed, token = 0, ""
    while True:
        page = cluster.api.ListSessions(room="match", page_token=token)
        listed, token = listed + len(page.sessions), page.next_page_token
        if not token:
            break
    assert listed == 500
