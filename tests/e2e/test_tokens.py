"""What a player is told when a token does not get them in."""

import pytest


def refusal(cluster, token):
    bot = cluster.bot(token, connected=False)
    assert bot.wait() != 0
    assert not bot.events("connected")
    return bot.log


def test_white_space_round_a_token_does_no_harm(cluster):
    token = cluster.admit("match", "ann")
    assert cluster.bot(f"  {token} \r\n\n").wait_for("connected")["relay"] == "relay-1"


@pytest.mark.parametrize("damage", [
    lambda token: token[:-9],
    lambda token: token[:30] + ("A" if token[30] != "A" else "B") + token[31:],
    lambda token: token[3:],
], ids=["cut short", "one character changed", "start missing"])
def test_a_damaged_token_is_named(cluster, damage):
    assert "damaged" in refusal(cluster, damage(cluster.admit("match", "ann")))


@pytest.mark.parametrize("command, cause", [
    (["session", "admit", "match", "ann"], "admitted again"),
    (["session", "remove", "match", "ann"], "removed"),
    (["kick", "match", "ann", "--reason", "friendly fire"], "friendly fire"),
    (["ban", "--all-rooms", "ann"], "banned"),
    (["room", "delete", "match"], "room is closed"),
])
def test_a_voided_token_names_the_cause(cluster, command, cause):
    token = cluster.admit("match", "ann")
    cluster.ctl(*command)
    assert cause in refusal(cluster, token)


def test_a_kick_is_explained_after_both_services_have_restarted(cluster):
    token = cluster.admit("match", "ann")
    cluster.ctl("kick", "match", "ann", "--reason", "friendly fire")
    for service in (cluster.relay, cluster.control):
        service.kill()
    for service in (cluster.control, cluster.relay):
        service.start().wait_ready()
    assert "friendly fire" in refusal(cluster, token)


def test_an_unreachable_relay_is_named(cluster):
    token = cluster.admit("match", "ann")
    cluster.relay.kill()
    log = refusal(cluster, token)
    assert "unreachable" in log and cluster.relay.address in log
