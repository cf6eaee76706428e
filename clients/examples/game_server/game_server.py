#!/usr/bin/env python3
"""A small match on Wilco's gRPC API, with nothing but generated stubs.

Two flights of two fly at each other, merge, and part. Each player's join token is written to a file, as a
real game would send it to that player's client.
docs/games/control-api.md says how to generate the stubs and run this.
"""

import argparse
import os
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

import grpc  # type: ignore
import yaml  # type: ignore
from wilco.v1 import game_pb2, game_pb2_grpc, types_pb2  # type: ignore

TICK_SECONDS = 0.1
START_METRES = 4000.0


@dataclass
class Pilot:
    player: str
    callsign: str
    team: str
    side: int  # Starts west (-1) or east (1), and flies to the other side.
    lane: float

    def position(self, progress: float) -> dict[str, float]:
        return {"x": self.side * START_METRES * (1 - 2 * progress), "y": self.lane, "z": 3000.0}


PILOTS = [
    Pilot("ann", "Viper 1", "red", -1, 0),
    Pilot("bob", "Viper 2", "red", -1, 150),
    Pilot("cat", "Cobra 1", "blue", 1, 300),
    Pilot("dan", "Cobra 2", "blue", 1, 450),
]
FLIGHTS = [
    {"id": "viper", "anchor": "ann", "members": ["bob"]},
    {"id": "cobra", "anchor": "cat", "members": ["dan"]},
]


def connect(credentials_file: Path) -> Any:
    credentials = yaml.safe_load(credentials_file.read_text(encoding="utf-8"))
    address = credentials["address"]
    tls = grpc.ssl_channel_credentials(credentials.get("ca", "").encode() or None)
    key = grpc.access_token_call_credentials(credentials["key"])
    return grpc.secure_channel(
        address if isinstance(address, str) else address[0], grpc.composite_channel_credentials(tls, key))


def start_match(game: Any, room: str, token_folder: Path) -> None:
    """Safe to run again after a crash: players keep their tokens and connections."""
    sessions = [
        types_pb2.Session(player=p.player, callsign=p.callsign, team=p.team, position=p.position(0))
        for p in PILOTS
    ]
    request = game_pb2.SetRoomStateRequest(room=room, sessions=sessions, formations=FLIGHTS)
    token_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for admission in game.SetRoomState(request, timeout=10, wait_for_ready=True).admissions:
        if admission.refusal:
            print(f"{admission.player} is left out: {admission.refusal}")
        else:
            (token_folder / f"{admission.player}.token").write_text(admission.token)
    print(f"tokens are in {token_folder}")


def print_events(stream: Any) -> None:
    try:
        for response in stream:
            for event in response.events:
                kind = game_pb2.EventKind.Name(event.kind).removeprefix("EVENT_KIND_").lower()
                print(kind, event.player, event.net)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.CANCELLED:
            print(f"no more events: {error.details()}", file=sys.stderr)


def flight_paths(room: str, seconds: float) -> Iterator[Any]:
    ticks = max(1, round(seconds / TICK_SECONDS))
    for tick in range(1, ticks + 1):
        time.sleep(TICK_SECONDS)
        positions = [game_pb2.PlayerPosition(player=p.player, **p.position(tick / ticks)) for p in PILOTS]
        batch = game_pb2.StreamPositionsRequest(room=room, positions=positions)
        batch.sample_time.GetCurrentTime()
        yield batch


def shoot_down(game: Any, room: str, player: str) -> None:
    """With no position and no nets to speak on, the dead hear their team but cannot call out enemies."""
    request = game_pb2.UpdateSessionRequest(
        room=room, session={"player": player, "transmit_nets": {}},
        update_mask={"paths": ["position", "transmit_nets"]})
    state = game.UpdateSession(request, timeout=10, wait_for_ready=True).state
    print(f"{player} is shot down: {types_pb2.WriteState.Name(state)}")


def play(game: Any, room: str, seconds: float, token_folder: Path) -> None:
    start_match(game, room, token_folder)
    events = game.WatchEvents(game_pb2.WatchEventsRequest(room=room))
    threading.Thread(target=print_events, args=[events], daemon=True).start()
    kill = threading.Timer(seconds * 0.6, shoot_down, [game, room, "dan"])
    kill.daemon = True
    kill.start()
    *_, totals = game.StreamPositions(flight_paths(room, seconds))
    kill.join()
    print(f"streamed {totals.accepted} positions")
    events.cancel()
    game.DeleteRoom(game_pb2.DeleteRoomRequest(room=room, allow_missing=True), timeout=10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--credentials", type=Path, required=True, help="control's game.yaml")
    parser.add_argument("--room", default="example")
    parser.add_argument("--seconds", type=float, default=60, help="the match's length")
    parser.add_argument("--tokens", type=Path, default=Path("tokens"), help="the folder for join tokens")
    arguments = parser.parse_args()
    os.umask(0o077)  # Tokens are secrets.
    with connect(arguments.credentials) as channel:
        try:
            play(game_pb2_grpc.GameServiceStub(channel), arguments.room, arguments.seconds, arguments.tokens)
        except grpc.RpcError as error:
            sys.exit(f"control of {arguments.credentials}: {error.code().name}: {error.details()}")


if __name__ == "__main__":
    main()
