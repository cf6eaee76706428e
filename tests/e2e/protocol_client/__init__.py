"""A client written from docs/contributors/protocol.md alone, to show that the document is enough.

It stays on one connection: it does not rejoin, change address or follow a room that moves."""

from .client import Client
from .handshake import Handshake, Kind, Refused
from .join_token import Token
from .transport import Tcp, Udp

__all__ = ["Client", "Handshake", "Kind", "Refused", "Tcp", "Token", "Udp"]
