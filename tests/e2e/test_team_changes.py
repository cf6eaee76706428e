"""Every route to another team ends the old team's formations, anchors and private nets."""

import pytest

from rig import speech
from rig.game import Game

PRIVATE = {"id": "red-ops", "kind": "NET_KIND_PRIVATE", "members": ["ann", "bob"]}
NETS = {"nets": [{"id": "flight", "kind": "NET_KIND_FLIGHT"}, {"id": "all", "kind": "NET_KIND_GLOBAL"},
                 PRIVATE]}
BLUE_ANN = {"player": "ann", "team": "blue"}
RED_BOB = {"player": "bob", "team": "red", "formation": "viper"}


def update(cluster):
    cluster.api.UpdateSession(room="match", session=BLUE_ANN)


def admit_again(cluster):
    return cluster.admit("match", **BLUE_ANN)


def leave_and_return(cluster):
    cluster.api.RemoveSession(room="match", player="ann")
    return admit_again(cluster)


def kick_and_return(cluster):
    cluster.api.KickPlayer(room="match", player="ann")
    return cluster.api.BatchAdmitSessions(room="match", sessions=[BLUE_ANN]).admissions[0].token


def return_after_a_restart(cluster):
    cluster.api.RemoveSession(room="match", player="ann")
    cluster.control.kill()
    cluster.control.start().wait_ready()
    return admit_again(cluster)


def set_room_state(cluster):
    cluster.api.SetRoomState(room="match", sessions=[BLUE_ANN, RED_BOB], nets=NETS)


def update_and_apply_the_table_with_one_more(cluster):
    update(cluster)
    cluster.api.UpdateNets(room="match", nets=[PRIVATE | {"members": ["ann", "bob", "cat"]}])


def start_red_team(cluster):
    cluster.api.CreateRoom(room="match", nets=NETS)
    tokens = cluster.admit("match", "ann", team="red"), cluster.admit("match", **RED_BOB)
    cluster.api.UpdateFormations(room="match",
                                 formations=[{"id": "viper", "anchor": "ann", "members": ["bob"]}])
    return tokens


def nets_on_which_ann_hears_bob(cluster, ann_token, bob_token):
    word = speech.write_recording(cluster.folder / "word.wav", 0.3)
    ann = cluster.bot(ann_token)
    for net in ("flight", "red-ops", "all"):
        cluster.bot(bob_token, "--say", word, "--net", net, connected=False).stats()
    ann.wait_for("transmission_end", net="all")
    return {event["net"] for event in ann.events("transmission_start")}


@pytest.mark.parametrize("route", [
    update, admit_again, leave_and_return, kick_and_return, return_after_a_restart,
    set_room_state, update_and_apply_the_table_with_one_more])
def test_a_player_who_changes_sides_no_longer_hears_the_old_one(cluster, route):
    ann, bob = start_red_team(cluster)
    assert nets_on_which_ann_hears_bob(cluster, route(cluster) or ann, bob) == {"all"}


def test_a_player_who_returns_to_the_same_side_keeps_their_places(cluster):
    _, bob = start_red_team(cluster)
    cluster.api.RemoveSession(room="match", player="ann")
    ann = cluster.admit("match", "ann", team="red")
    assert nets_on_which_ann_hears_bob(cluster, ann, bob) == {"flight", "red-ops", "all"}


def test_a_room_that_the_game_library_puts_back_remembers_the_change(cluster):
    cluster.api.SetDefaultNets(nets=NETS)
    with Game(cluster) as game:
        game.send("join match ann red", "join match bob red", "lead match ann bob", "leave match ann",
                  "join match ann blue")
        assert "failed" not in game.endings()
        cluster.api.DeleteRoom(room="match")
        game.sit_out_a_restart()
        assert nets_on_which_ann_hears_bob(cluster, game.tokens("ann")[-1], game.tokens("bob")[-1]) == {"all"}
