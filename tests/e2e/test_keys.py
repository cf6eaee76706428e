"""Keys, certificates and secrets."""

import ssl
import subprocess

import grpc
import pytest
import yaml

from rig import wait_until
from rig.background import Conversations


def served_certificate(control):
    return ssl.get_server_certificate(("127.0.0.1", control.port))


def test_rotating_the_secret_and_the_certificate_drops_nobody(cluster):
    conversations = Conversations(cluster)
    older = cluster.admit("match", "early")
    before = served_certificate(cluster.control)
    cluster.ctl("rotate", "secret")
    cluster.ctl("rotate", "certificate")
    wait_until(lambda: served_certificate(cluster.control) != before)
    cluster.bot(older)
    cluster.bot(cluster.ctl("session", "admit", "other", "late").stdout)
    conversations.assert_no_frame_was_lost()

    assert cluster.api.GetServer().server.secret_ids == [1, 2]
    cluster.ctl("room", "delete", "match")
    wait_until(lambda: cluster.api.GetServer().server.secret_ids == [2])


def test_a_revoked_key_loses_its_streams_and_stays_revoked(cluster, tmp_path):
    watched = cluster.connect("game").WatchEvents()
    next(watched)
    cluster.ctl("key", "revoke", "game")
    with pytest.raises(grpc.RpcError, match="revoked"):
        next(watched)
    cluster.control.stop()
    cluster.control.start().wait_ready()
    cluster.ctl("room", "list", credentials=cluster.control.credentials("game"), expect=4)

    assert "last admin key" in cluster.ctl("key", "revoke", "admin", expect=7).stderr
    successor = tmp_path / "ops.yaml"
    cluster.ctl("key", "create", "ops", "--role", "Admin", "--out", successor)
    cluster.ctl("key", "revoke", "admin", credentials=successor)
    latest = cluster.ctl_json("audit", credentials=successor)["entries"][0]
    assert (latest["actor"], latest["action"]) == ("ops", "RevokeKey")


def test_a_revoked_secret_of_the_operators_own_does_not_return_with_old_settings(empty_cluster):
    cluster, leaked, fresh = empty_cluster, "a-secret-that-has-since-leaked", "a-secret-that-nobody-else-has"
    control = cluster.start_control(env={"WILCO_GAME_KEY": leaked})
    cluster.api.RevokeKey(id="game")
    for secret in (fresh, leaked):
        control.stop()
        control.env["WILCO_GAME_KEY"] = secret
        control.start().wait_ready()
        cluster.connect(key=fresh).ListRooms()
        with pytest.raises(grpc.RpcError, match="revoked"):
            cluster.connect(key=leaked).ListRooms()


def test_secrets_are_private_and_never_logged(empty_cluster):
    cluster = empty_cluster
    control = cluster.start_control("--log-level", "debug")
    cluster.start_relay()
    made = cluster.api.CreateKey(key={"id": "made", "role": "ROLE_GAME"}).secret
    secrets = [made, cluster.admit("match", "ann", monitor=True), "PRIVATE KEY"]
    secrets += [yaml.safe_load(control.credentials(role).read_text())["key"] for role in ("admin", "relay")]
    shown = control.log + cluster.relay.log + cluster.ctl("audit").stdout + cluster.ctl("key", "list").stdout
    assert not [secret for secret in secrets if secret in shown]
    for file in control.state_dir.iterdir():
        assert file.stat().st_mode & 0o777 == 0o600, file
        assert made.encode() not in file.read_bytes()


def test_an_operators_own_certificate_and_key_are_used(empty_cluster, tmp_path):
    def openssl(*arguments):
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        *arguments], cwd=tmp_path, check=True, capture_output=True)

    def issue():
        openssl("-subj", "/CN=control", "-addext", "subjectAltName=IP:127.0.0.1", "-CA", "ca.pem", "-CAkey",
                "ca.key",
                "-keyout", "own.key", "-out", "own.pem")
    openssl("-subj", "/CN=Studio CA", "-keyout", "ca.key", "-out", "ca.pem")
    issue()
    cluster, key = empty_cluster, "a-key-of-the-operators-own-choosing"
    flags = ["--tls-cert", tmp_path / "own.pem", "--tls-ca", tmp_path / "ca.pem", "--tls-key"]
    control = cluster.start_control(*flags, tmp_path / "own.key", env={"WILCO_ADMIN_KEY": key})
    assert cluster.connect(key=key).ListKeys()
    cluster.ctl("rotate", "certificate", expect=7)
    issue()
    wait_until(lambda: served_certificate(control) == (tmp_path / "own.pem").read_text())
    cluster.ctl("status")

    mismatched = cluster.start_control(*flags, tmp_path / "ca.key", wait=False)
    assert mismatched.wait() == 1 and "not the key of" in mismatched.log
