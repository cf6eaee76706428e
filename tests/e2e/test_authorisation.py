"""Every method, with every kind of key. A method with no row here fails the test."""

import grpc
import pytest

from rig import Cluster
from rig.api import METHODS, request_for

ROOM_WRITERS = {"admin", "game", "game-here"}
ROOM_READERS = ROOM_WRITERS | {"viewer", "viewer-here"}
ELSEWHERE = {"game-elsewhere", "viewer-elsewhere"}
SERVER_READERS = {"admin", "viewer"}
ADMIN = {"admin"}

ROOM = {"room": "eu-1"}
PLAYER = ROOM | {"player": "ann"}
SESSION = ROOM | {"session": {"player": "ann"}}
HELLO = {"name": "stand-in", "instance": 1, "draining": True, "workers": [{"addresses": ["127.0.0.1:9"]}]}

# Who may call it, and a request that then succeeds.
ROWS = {
    "CreateRoom": (ROOM_WRITERS, {"room": "eu-2", "request_id": "again"}),
    "GetRoom": (ROOM_READERS, ROOM),
    "ListRooms": (ROOM_READERS | ELSEWHERE, {}),
    "UpdateRoom": (ROOM_WRITERS, ROOM),
    "DeleteRoom": (ROOM_WRITERS, {"room": "eu-3", "allow_missing": True}),
    "SetRoomState": (ROOM_WRITERS, ROOM),
    "AdmitSession": (ROOM_WRITERS, SESSION),
    "BatchAdmitSessions": (ROOM_WRITERS, ROOM),
    "GetSession": (ROOM_READERS, PLAYER),
    "GetSessionToken": (ROOM_WRITERS, PLAYER),
    "ListSessions": (ROOM_READERS, ROOM),
    "UpdateSession": (ROOM_WRITERS, SESSION),
    "RemoveSession": (ROOM_WRITERS, PLAYER | {"allow_missing": True}),
    "StreamPositions": (ROOM_WRITERS, ROOM),
    "ListFormations": (ROOM_READERS, ROOM),
    "UpdateFormations": (ROOM_WRITERS, ROOM),
    "ListNets": (ROOM_READERS, ROOM),
    "SetNets": (ROOM_WRITERS, ROOM),
    "UpdateNets": (ROOM_WRITERS, ROOM),
    "UpdateNetMembers": (ROOM_WRITERS, ROOM),
    "MutePlayer": (ROOM_WRITERS, PLAYER),
    "UnmutePlayer": (ROOM_WRITERS, PLAYER),
    "ListMutes": (ROOM_READERS, ROOM),
    "KickPlayer": (ROOM_WRITERS, PLAYER),
    "BanPlayer": (ROOM_WRITERS, ROOM | {"player": "bob"}),
    "UnbanPlayer": (ROOM_WRITERS, PLAYER),
    "ListBans": (ROOM_READERS, ROOM),
    "WatchEvents": (ROOM_READERS, ROOM),
    "GetServer": (SERVER_READERS, {}),
    "UpdateServer": (ADMIN, {}),
    "ListDefaultNets": (SERVER_READERS, {}),
    "SetDefaultNets": (ADMIN, {}),
    "UpdateDefaultNets": (ADMIN, {}),
    "CreateKey": (ADMIN, {"key": {"id": "new", "role": "ROLE_VIEWER"}}),
    "ListKeys": (ADMIN, {}),
    "RevokeKey": (ADMIN, {"id": "revoked"}),
    "RotateSecret": (ADMIN, {}),
    "RotateCertificate": (ADMIN, {}),
    "ListRelays": (SERVER_READERS, {}),
    "DrainRelay": (ADMIN, {"name": "relay-1", "cancel": True}),
    "ListAuditEntries": (ADMIN, {}),
    "Attach": ({"relay"}, {"hello": HELLO}),
}
STRANGERS = {"none", "unknown", "revoked"}


@pytest.fixture(scope="module")
def callers(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("authorisation")) as cluster:
        cluster.start_control()
        cluster.start_relay()
        apis = {role: cluster.connect(role) for role in ("admin", "game", "relay")}
        apis |= {"none": cluster.connect(key=""), "unknown": cluster.connect(key="wilco_key_guess")}
        for name, role, prefix in [
            ("revoked", "ADMIN", ""), ("viewer", "VIEWER", ""),
            ("game-here", "GAME", "eu-"), ("game-elsewhere", "GAME", "us-"),
            ("viewer-here", "VIEWER", "eu-"), ("viewer-elsewhere", "VIEWER", "us-"),
        ]:
            made = cluster.api.CreateKey(key={"id": name, "role": f"ROLE_{role}", "room_prefix": prefix})
            apis[name] = cluster.connect(key=made.secret)
        cluster.api.RevokeKey(id="revoked")
        yield apis


def status_of(api, method, fields):
    try:
        streams = method in ("StreamPositions", "Attach")
        call = getattr(api, method)
        answer = call(iter([request_for(method, **fields)])) if streams else call(**fields)
        if streams:
            list(answer)
        elif method == "WatchEvents":
            next(answer)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


@pytest.mark.parametrize("method", METHODS)
def test_who_may_call(callers, method):
    allowed, fields = ROWS[method]
    callers["admin"].AdmitSession(**SESSION)
    assert {name: status_of(api, method, fields) for name, api in callers.items()} == {
        name: "OK" if name in allowed else "UNAUTHENTICATED" if name in STRANGERS else "PERMISSION_DENIED"
        for name in callers
    }


def test_calls_that_name_no_room_keep_to_the_prefix(callers):
    here, elsewhere = callers["game-here"], callers["game-elsewhere"]
    watched = elsewhere.WatchEvents()
    next(watched)
    here.AdmitSession(room="eu-9", session={"player": "zed"})
    here.MutePlayer(all_rooms=True, player="yan")
    here.MutePlayer(room="eu-9", player="xia")
    elsewhere.AdmitSession(room="us-9", session={"player": "zed"})

    assert next(watched).events[0].room == "us-9"
    assert [room.name for room in elsewhere.ListRooms().rooms] == ["us-9"]
    assert not elsewhere.ListMutes().mutes
    assert not elsewhere.UnmutePlayer(all_rooms=True, player="yan").lifted
    assert elsewhere.BanPlayer(all_rooms=True, player="zed").sessions == 1
    assert here.GetSession(room="eu-9", player="zed")


@pytest.mark.parametrize("method", [name for name, (method, _) in METHODS.items()
                                    if "room" in method.input_type.fields_by_name])
def test_every_request_that_names_a_room_is_held_to_the_prefix(callers, method):
    assert status_of(callers["game-elsewhere"], method, ROOM) == "PERMISSION_DENIED"


@pytest.mark.parametrize("path", [
    "/wilco.v1.AdminService/Undeclared", "/wilco.v1.GameService/ListAuditEntries",
    "/wilco.v2.AdminService/GetServer",
])
def test_a_method_that_is_not_declared_is_refused(callers, path):
    with pytest.raises(grpc.RpcError, match="UNIMPLEMENTED"):
        callers["admin"].channel.unary_unary(path)(b"", timeout=30)
