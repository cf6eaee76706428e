"""A client written from docs/contributors/protocol.md alone works with the real relay and the SDK."""

import pytest

from protocol_client import Client, Handshake, Kind, Refused, Tcp, Token, Udp
from protocol_client.records import net_number
from rig import Relay, speech, wait_until
from rig.process import PATIENCE

DROPS = "wilco_relay_drops_total"


def admit(cluster, player, **session):
    return Token.parse(cluster.admit("match", player, team="red", **session))


def hear_one_transmission(client):
    client.run_until(lambda: any(stream.end for stream in client.streams.values()))
    [stream] = client.streams.values()
    return stream


def say_again(client, stream, net, text):
    payloads = dict(stream.frames)
    transmission = client.key_down(net, text)
    for sequence in range(stream.end.sequence):
        if sequence in payloads:
            transmission.voice(payloads[sequence])
        else:
            transmission.silence()
    transmission.over()


@pytest.mark.parametrize("transport", [Udp, Tcp])
def test_it_exchanges_speech_with_the_sdk(cluster, speech_file, tmp_path, transport):
    client = Client(admit(cluster, "pat", callsign="Python 2"), transport).join()
    assert {answer.kind for answer in client.answers} == {Kind.COOKIE}
    assert client.briefing[:4] == ("pat", "Python 2", True, False)
    assert [(net.id, net.kind) for net in client.briefing.nets if net.default] == [("team", 1)]
    client.run_until(lambda: client.round_trip)

    token = cluster.admit("match", "ann", team="red", callsign="Viper 1")
    talker = cluster.bot(token, "--say", speech_file, "--net", "team", "--text", "Go forward, 10 m ↑")
    heard = hear_one_transmission(client)
    assert heard.speaker[2:] == (net_number("team"), "ann", "Viper 1", "Go forward, 10 m ↑")
    assert len(heard.frames) == talker.stats()["frames_sent"] > 100
    ticks = [sequence for sequence, _ in heard.frames] + list(heard.quiet)
    assert sorted(ticks) == list(range(heard.end.sequence))
    assert not heard.end.cut

    token = cluster.admit("match", "bob", team="red")
    listener = cluster.bot(token, "--record", tmp_path / "bob.wav", "--set", "radio_effect=false")
    say_again(client, heard, "team", "I say again")
    listener.wait_for("transmission_end")
    [start] = listener.events("transmission_start")
    assert (start["callsign"], start["net"], start["player"]) == ("Python 2", "team", "pat")
    assert start["subtitle"].endswith("I say again")
    assert listener.finish()["frames_received"] == len(heard.frames)
    assert speech.likeness(speech_file, tmp_path / "bob.wav") > 0.85


def test_silent_ticks_reach_a_listener_as_quiet(cluster):
    talker, listener = (Client(admit(cluster, player)).join() for player in ("ann", "bob"))
    transmission = talker.key_down("team")
    transmission.voice(b"before")
    for _ in range(3):
        transmission.silence()
    transmission.voice(b"after")
    transmission.over()

    heard = hear_one_transmission(listener)
    assert (heard.frames, heard.quiet, heard.end) == ([(0, b"before"), (4, b"after")], {1, 2, 3}, (5, False))


@pytest.mark.parametrize("transport", [Udp, Tcp])
def test_a_relay_without_the_room_redirects_it(cluster, transport):
    token = admit(cluster, "pat")
    other = cluster.start_relay()
    client = Client(token._replace(relays=[("127.0.0.1", other.port)]), transport).join()

    [redirect] = [answer for answer in client.answers if answer.kind == Kind.REDIRECT]
    assert redirect.addresses == [("127.0.0.1", cluster.relay.port)]
    assert client.welcome.relay == cluster.relay.name


@pytest.mark.parametrize("transport", [Udp, Tcp])
def test_it_is_told_why_it_was_kicked(cluster, transport):
    client = Client(admit(cluster, "pat"), transport).join()
    cluster.ctl("kick", "match", "pat", "--reason", "Hot mic")

    with pytest.raises(Refused, match="^kicked: Hot mic$"):
        client.run_until(lambda: False)
    with pytest.raises(Refused, match="^kicked: Hot mic$"):
        Client(client.token, transport).join()


def flip(datagram, index):
    changed = bytearray(datagram)
    changed[index] ^= 0x40
    return bytes(changed)


def bad_datagrams(token, uplink):
    """Yields what each is, the reason to drop it, and the datagram. `uplink` has been sent already."""
    hello = Handshake(token, 1).hello()
    yield "empty", "malformed", b""
    yield "unknown type", "malformed", flip(uplink, 0)
    yield "hello cut short", "malformed", hello[:-1]
    yield "uplink cut to its header", "malformed", uplink[:8]
    yield "uplink cut in its tag", "forged", flip(uplink, 6)[:-1]
    yield "long hello", "oversize", hello.ljust(1201, b"\0")
    yield "long uplink", "oversize", uplink.ljust(9000, b"\0")
    yield "uplink again", "replayed", uplink
    yield "uplink with a counter far ahead", "forged", flip(uplink, 5)
    yield "hello with another mac", "forged", flip(hello, 1)
    yield "hello with other padding", "forged", flip(hello, -1)
    yield "uplink with another connection id", "unknown_connection", flip(uplink, 1)
    yield "hello with another secret id", "unknown_secret", Handshake(token._replace(secret_id=99), 1).hello()


def drops(relay):
    return {series: count for series, count in relay.metrics().items() if series.startswith(DROPS)}


def test_bad_datagrams_are_counted_get_no_reply_and_leave_a_call_whole(cluster):
    talker, listener = (Client(admit(cluster, player)).join() for player in ("ann", "bob"))
    stranger = Udp(talker.token.relays[0])
    transmission = talker.key_down("team")
    said = []

    def talk():
        said.append((transmission.sequence, f"frame {transmission.sequence}".encode()))
        transmission.voice(said[-1][1])
        listener.poll()
        return drops(cluster.relay)

    expected = talk()
    for what, reason, datagram in bad_datagrams(talker.token, talker.last_sent):
        stranger.send(datagram)
        wait_until(lambda: talk() != expected, f"a drop of: {what}")
        series = f'{DROPS}{{reason="{reason}"}}'
        expected[series] = expected.get(series, 0) + 1
        assert talk() == expected, what
    transmission.over()

    heard = hear_one_transmission(listener)
    assert (heard.frames, heard.end) == (said, (len(said), False))
    # Replies keep their order, so any to a bad datagram would come before this one.
    handshake = Handshake(listener.token, 1)
    stranger.send(handshake.hello())
    assert handshake.read(stranger.receive(PATIENCE)).kind == Kind.COOKIE


def test_a_relay_on_every_address_answers_from_the_one_it_was_asked_at(empty_cluster):
    credentials = empty_cluster.start_control().credentials("relay")
    relay = Relay(empty_cluster.folder, "relay", credentials, host="0.0.0.0")
    relay.command += ["--advertise", f"127.0.0.2:{relay.port}"]
    empty_cluster.own(relay).wait_ready()

    # The kernel gives a connected socket nothing that comes from another address.
    talker, listener = (Client(admit(empty_cluster, player)).join() for player in ("ann", "bob"))
    assert listener.link.socket.getpeername() == ("127.0.0.2", relay.port)
    assert listener.link.socket.getsockname()[0] != "127.0.0.2"
    transmission = talker.key_down("team")
    transmission.voice(b"radio check")
    transmission.over()
    assert hear_one_transmission(listener).frames == [(0, b"radio check")]
