"""The chart on a real node. Each upgrade replaces every pod while bots on another host talk."""

import re
import secrets
from pathlib import Path

import pytest

from balancers import Balancers
from calls import Calls
from machine import AS_PLAYER, EXTERNAL, INTERNAL, run
from node import Node
from release import Release
from rig import Cluster, Postgres, wait_until


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("node")) as processes:
        yield Node(processes)


@pytest.fixture
def database():
    """The URL of a PostgreSQL server beside the cluster."""
    with Postgres(INTERNAL) as server:
        yield server.url


def upgrade_during_calls(release, processes, **values):
    before = release.pod_ids()
    calls = Calls(processes, release.wilcoctl)
    release.upgrade(image={"tag": "next"}, **values)
    assert len(release.pod_ids()) == len(before) and not release.pod_ids() & before
    calls.assert_moved_with_no_loss()


def test_the_defaults_sqlite_and_the_nodes_network(node, processes, database):
    node.add_volume("defaults")
    with Release("defaults") as release:
        assert "7400 to 7410" in release.install()
        assert release.addresses() == {f"{EXTERNAL}:7400", f"{EXTERNAL}:7410"}
        assert release.test() == {"wilco-relay-0", "wilco-relay-1"}
        scraped = release.scrape()
        assert len(scraped) == 3 and all("wilco_relay_rooms" in scraped[f"wilco-relay-{n}"] for n in (0, 1))
        release.wilcoctl("ban", "--all-rooms", "mallory")
        made = release.secrets()

        upgrade_during_calls(release, processes, relay={"workers": 2})
        assert release.secrets() == made

        calls = Calls(processes, release.wilcoctl, ("three", "four"))
        release.helm("rollback", "wilco", "--wait")
        release.settle()
        calls.assert_moved_with_no_loss()

        release.uninstall()
        release.install(tls={"extraNames": ["control.example.com", "192.0.2.7"]})
        keys, tls = release.secrets()
        assert (keys, tls["ca.crt"]) == (made[0], made[1]["ca.crt"]) and tls["tls.crt"] != made[1]["tls.crt"]
        assert "mallory" in release.wilcoctl("bans")

        control = ["exec", "deploy/wilco-control", "--", "wilco-control"]
        release.kubectl(*control, "backup", "/tmp/backup")
        release.kubectl(*control, "--database", database, "restore", "/tmp/backup")
        release.upgrade(control={"replicas": 2, "database": {"url": database}})
        assert "mallory" in release.wilcoctl("bans")
        with pytest.raises(AssertionError, match="this release is on PostgreSQL"):
            release.upgrade(control={"replicas": 1, "database": {"url": ""}})


def test_postgresql_and_a_balancer_for_each_relay_under_the_restricted_policy(node, processes, database):
    entry = Balancers.address(7399)
    with Balancers(), Release("balanced", security="restricted") as release:
        release.install(control={"replicas": 2, "database": {"url": database}},
                        relay={"mode": "service", "service": {"entryAddress": entry}},
                        networkPolicy={"enabled": True}, monitoring={"dashboards": {"enabled": True}})
        assert release.addresses() == {f"{Balancers.address(port)}:{port}" for port in (7400, 7410)}
        assert release.test() == {"wilco-relay-0", "wilco-relay-1"}
        assert sum("\nwilco_control_leader 1" in text for text in release.scrape().values()) == 1
        upgrade_during_calls(release, processes)

        release.kubectl("scale", "statefulset/wilco-relay", "--replicas=0")
        wait_until(lambda: len(release.pods()) == 2, "the relays to go", 60)
        token = release.wilcoctl("session", "admit", "late", "ann")  # It names only the shared Service.
        release.kubectl("scale", "statefulset/wilco-relay", "--replicas=2")
        release.settle()
        processes.bot(token, launcher=AS_PLAYER)


def test_an_update_behind_a_balancer_that_is_20_s_late(node, processes):
    node.add_volume("late")
    with Balancers(registration_s=20) as balancers, Release("late") as release:
        release.install(relay={"mode": "service"})
        wait_until(lambda: len(balancers.registered) == 2, "the balancers to register the relays", 60)
        upgrade_during_calls(release, processes)
        wait_until(lambda: len(balancers.registered) == 4, "the new relays to be registered", 60)


def relay_count(release):
    """With the number of times that it, or the pods' template, has changed."""
    relays = release.get("statefulset/wilco-relay")
    return relays["spec"]["replicas"], relays["metadata"]["generation"]


def autoscale(release, count):
    """As the autoscaler does under load, which one node cannot give it."""
    release.kubectl("scale", "statefulset/wilco-relay", f"--replicas={count}")
    release.settle()


AUTOSCALED = {"autoscaling": {"enabled": True, "maxReplicas": 5}}


@pytest.mark.parametrize("server_side", ["true", "false"], ids=["helm-4", "as-helm-3"])
def test_a_rollback_under_autoscaling_leaves_the_count_alone(node, processes, server_side):
    node.add_volume(f"rollback-{server_side}")
    with Release(f"rollback-{server_side}") as release:
        release.install(f"--server-side={server_side}", relay=AUTOSCALED)
        autoscale(release, 3)
        release.upgrade(relay={"disruptionBudget": False})
        release.upgrade(relay={"disruptionBudget": True})
        autoscale(release, 4)
        before = relay_count(release), release.pod_ids()
        for revision in (2, 1):
            release.helm("rollback", "wilco", revision, "--wait")
            assert (relay_count(release), release.pod_ids()) == before


@pytest.mark.parametrize("server_side", ["true", "false"], ids=["helm-4", "as-helm-3"])
def test_turning_autoscaling_on_leaves_the_count_alone(node, processes, server_side):
    node.add_volume(f"on-{server_side}")
    with Release(f"on-{server_side}") as release:
        release.install(f"--server-side={server_side}", relay={"replicas": 3})
        before = relay_count(release), release.pod_ids()
        release.upgrade(relay=AUTOSCALED)
        release.upgrade()
        release.helm("rollback", "wilco", "--wait")
        assert (relay_count(release), release.pod_ids()) == before


def require_private_ca(release, database):
    """Turns on TLS in PostgreSQL, and puts its certificate in the Secret database-ca."""
    def sql(statement):
        return run("psql", database, "--tuples-only", "--no-align", "--command", statement).strip()
    folder = sql("SHOW data_directory")
    run("runuser", "-u", "postgres", "--", "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
        "-subj", "/CN=database", "-addext", f"subjectAltName=IP:{INTERNAL}", "-keyout", "server.key",
        "-out", "server.crt", cwd=folder)
    Path(folder, "pg_hba.conf").write_text("hostssl all all all trust\n")
    sql("ALTER SYSTEM SET ssl = on")
    sql("SELECT pg_reload_conf()")
    release.kubectl("create", "secret", "generic", "database-ca", f"--from-file=ca.crt={folder}/server.crt")


def test_naming_postgresql_moves_the_data_there_even_at_the_second_try(node, processes, database):
    node.add_volume("moved")
    with Release("moved") as release:
        release.install()
        require_private_ca(release, database)
        release.wilcoctl("ban", "--all-rooms", "mallory")
        calls = Calls(processes, release.wilcoctl)
        with pytest.raises(AssertionError, match="not ready|deadline"):
            release.upgrade("--timeout=10s", control={"database": {"url": database, "caSecret": "wilco-tls"}})
        logs = ["logs", "deploy/wilco-control", "-c", "move-database"]
        wait_until(lambda: "certificate verify failed" in release.kubectl(*logs, check=False), "a cause", 90)

        release.upgrade(control={"replicas": 2, "database": {"url": database, "caSecret": "database-ca"}})
        assert "mallory" in release.wilcoctl("bans")
        release.upgrade(image={"tag": "next"})
        assert "initContainers" not in release.get("deploy/wilco-control")["spec"]["template"]["spec"]
        calls.assert_moved_with_no_loss()


def own_secrets(release, folder, database):
    name = f"wilco-control.{release.namespace}.svc"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=own", "-keyout", "tls.key",
        "-out", "tls.crt", "-addext", f"subjectAltName=DNS:{name}", cwd=folder)
    create = ["create", "secret", "generic"]
    release.kubectl(*create, "own-tls", "--from-file=tls.key", "--from-file=tls.crt",
                    "--from-file=ca.crt=tls.crt", cwd=folder)
    release.kubectl(*create, "own-keys",
                    *(f"--from-literal={role}={secrets.token_hex()}" for role in ("admin", "game", "relay")))
    release.kubectl(*create, "own-database", f"--from-literal=uri={database}")


def test_existing_secrets_node_ports_and_scaling(node, processes, database):
    with Release("own") as release:
        own_secrets(release, processes.folder, database)
        release.install(
            keys={"existingSecret": "own-keys"}, tls={"existingSecret": "own-tls"},
            control={"database": {"existingSecret": "own-database", "existingSecretKey": "uri"},
                     "settings": {"max_sessions": 2000000, "nets": [{"id": "squad", "kind": "team"}]}},
            relay={"mode": "service", "service": {"type": "NodePort"}, "replicas": 3,
                   "settings": {"max_hold_ms": 5}})
        assert release.addresses() == {f"{EXTERNAL}:{port}" for port in (30400, 30410, 30420)}
        assert "squad" in release.wilcoctl("net", "list")
        assert len(release.test()) == 3

        calls, before = Calls(processes, release.wilcoctl, ("a", "b", "c")), release.pod_ids()
        release.upgrade(relay={"replicas": 2})
        assert len(before - release.pod_ids()) == 1
        release.kubectl("rollout", "restart", "statefulset/wilco-relay")
        release.settle()
        calls.assert_moved_with_no_loss()

        release.upgrade(relay={"autoscaling": {"enabled": True, "minReplicas": 3, "maxReplicas": 4}})
        wait_until(lambda: release.get("statefulset/wilco-relay")["status"].get("readyReplicas") == 3,
                   "the autoscaler to add a relay", 120)
        before = release.pod_ids()
        release.upgrade()
        assert release.pod_ids() == before


def test_an_upgrade_never_takes_the_last_relay(node, processes):
    node.add_volume("spare")
    with Release("spare") as release:
        release.install()
        calls = Calls(processes, release.wilcoctl)
        with pytest.raises(AssertionError, match="not ready|deadline"):
            release.upgrade("--timeout=15s", relay={"nodeSelector": {"no": "such-node"}})
        release.helm("rollback", "wilco", "--wait")

        release.kubectl("cordon", "node")
        release.kubectl("delete", "pod", "wilco-relay-0")
        with pytest.raises(AssertionError, match="nowhere to drain to"):
            release.upgrade(image={"tag": "next"})
        release.kubectl("uncordon", "node")
        calls.assert_moved_with_no_loss()


def test_af_xdp(node, processes):
    node.add_volume("xdp")
    with Release("xdp") as release:
        release.install(relay={"xdp": "outside", "address": EXTERNAL})
        calls = Calls(processes, release.wilcoctl)
        release.kubectl("rollout", "restart", "statefulset/wilco-relay")
        release.settle()
        calls.assert_moved_with_no_loss()
        scraped = "".join(release.scrape().values())
        assert re.search(r"^wilco_relay_xdp_datagrams_out_total [1-9]", scraped, re.M)
