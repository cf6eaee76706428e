"""wilco::game, through tests/game_driver."""

import pytest

from rig import wait_until
from rig.game import Game


@pytest.fixture
def game(cluster):
    with Game(cluster) as started:
        yield started


def sessions(cluster):
    return {session.player: session for session in cluster.api.ListSessions(room="match").sessions}


def test_text_that_is_not_utf8_is_refused_by_name(game):
    game.send("latin1 match ann", "join match bob red")
    assert game.endings() == ["failed", "applied"]
    _, _, player, text = game.events("failed")[0]
    assert player == "ann" and text.startswith("callsign") and text.endswith("is not valid UTF-8")


def test_commands_run_in_order_and_a_bad_one_stops_no_other(cluster, game):
    game.send("ban - eve", "join match ann red", "misjoin match bad", "join match eve red",
              "join match bob red",
              "move match ann 7", "join match cat red", "despawn match bob", "move match bob 7",
              "mute match ann",
              "mute match bob", "unmute match bob", "kick match cat bye", "unban - eve", "nets match all")
    assert game.endings() == ["applied"] * 2 + ["failed"] * 2 + ["applied"] * 9
    assert [event[2] for event in game.events("refused")] == ["eve"]
    wait_until(lambda: sessions(cluster)["ann"].position.x == 7)
    assert {player: (s.status.muted, s.status.has_position) for player, s in sessions(cluster).items()} == {
        "ann": (True, True), "bob": (False, False)}

    bot = cluster.bot(*game.tokens("ann"))
    game.send("restate match ann blue")
    game.endings()
    assert list(sessions(cluster)) == ["ann"] and len(game.tokens("ann")) == 1
    game.send("close match")
    bot.wait_for("disconnected", reason="room_closed")


def test_a_command_that_fails_stops_nobody_moving(cluster, game):
    game.send("join match ann red", "misstate match", "miskick match ann")
    assert game.endings() == ["applied", "failed", "failed"]
    game.send("move match ann 5")
    wait_until(lambda: sessions(cluster)["ann"].position.x == 5)


def test_a_restore_has_nothing_of_a_failed_command_and_keeps_an_operators_grant(cluster, game):
    game.send("join match ann red", "move match ann 5")
    game.endings()
    cluster.api.UpdateSession(room="match", session={"player": "ann", "monitor": True},
                              update_mask={"paths": ["monitor"]})
    game.send("misplace match ann", "rename match ann Viper")
    assert game.endings()[-2:] == ["failed", "applied"]
    game.sit_out_a_restart()
    wait_until(lambda: sessions(cluster)["ann"].position.x == 5)
    ann = sessions(cluster)["ann"]
    assert (ann.callsign, ann.monitor) == ("Viper", True)

    cluster.ctl("room", "delete", "match")
    game.sit_out_a_restart()
    ann = sessions(cluster)["ann"]
    assert (ann.callsign, ann.monitor, ann.position.x) == ("Viper", False, 5)


def test_a_move_follows_a_respawn_that_is_still_queued(cluster, game):
    game.send("join match ann red", "despawn match ann", "spawn match ann", "move match ann 9")
    game.endings()
    wait_until(lambda: sessions(cluster)["ann"].position.x == 9)


def test_those_who_have_gone_are_not_streamed(cluster, game):
    game.send("join match ann red", "join match eve red", "join match bob red", "ban - eve",
              "despawn match bob")
    game.endings()

    def skipped_once_moved(x):
        game.send(*(f"move match {player} {x}" for player in ("eve", "bob", "ann")))
        wait_until(lambda: sessions(cluster)["ann"].position.x == x)
        return cluster.control.metric("wilco_control_positions_skipped_total")
    assert skipped_once_moved(1) == skipped_once_moved(2)


def test_commands_wait_out_an_outage_and_nobody_gets_a_second_token(cluster, game):
    game.send("join match ann red", "join match cat red")
    game.endings()
    cluster.ctl("kick", "match", "cat")
    cluster.control.kill()
    wait_until(lambda: game.events("outage"))
    game.send("join match bob red", "move match ann 40")
    cluster.control.start()
    assert "failed" not in game.endings()
    wait_until(lambda: game.events("restored") and sessions(cluster)["ann"].position.x == 40)
    assert list(sessions(cluster)) == ["ann", "bob"]
    assert len(game.tokens("ann")) == len(game.tokens("bob")) == 1
    assert [event[2] for event in game.events("refused")] == ["cat"]


@pytest.mark.parametrize("changes", [
    [], ["join match dan red", "wing match second dan", "wing match third dan", "disband match viper"]])
def test_a_room_that_control_has_lost_is_put_back(cluster, game, changes):
    game.send("join match ann red", "join match bob red", "join match cat red", "lead match ann bob",
              "team match ann blue", "leave match cat", "move match bob 12", "nets match all", *changes)
    assert "failed" not in game.endings()
    wait_until(lambda: sessions(cluster)["bob"].position.x == 12)

    def state():
        described = [(s.player, s.team, s.formation, s.position.x) for s in sessions(cluster).values()]
        return described, cluster.api.ListFormations(room="match"), cluster.api.ListNets(room="match")
    before = state()
    cluster.ctl("room", "delete", "match")
    game.sit_out_a_restart()
    assert state() == before
    cluster.bot(game.tokens("bob")[1])
