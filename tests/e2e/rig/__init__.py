"""Starts Wilco's real processes on loopback, and talks to them."""

from .api import Api, admin_pb2, game_pb2, relay_pb2, types_pb2
from .bot import Bot
from .cluster import Cluster
from .postgres import Postgres
from .process import BIN, ROOT, Process, free_port, wait_until
from .services import Control, Relay

__all__ = [
    "Api", "BIN", "Bot", "Cluster", "Control", "Postgres", "Process", "ROOT", "Relay",
    "admin_pb2", "free_port", "game_pb2", "relay_pb2", "types_pb2", "wait_until",
]
