"""The chart as Helm renders it. tests/cluster installs it."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from rig import BIN, ROOT

CHART = ROOT / "charts/wilco"
POSTGRES = "control.replicas=3,control.database.url=postgresql://db/wilco"
MONITORED = ",".join(f"monitoring.{part}.enabled=true" for part in ("serviceMonitor", "alerts", "dashboards"))
EXTRAS = ",".join(f"{part}.{value}" for part in ("control", "relay") for value in (
    "extraEnv[0].name=OWN", "extraEnv[0].value=yes", "extraVolumes[0].name=own",
    "extraVolumes[0].secret.secretName=s", "extraVolumeMounts[0].name=own",
    "extraVolumeMounts[0].mountPath=/own"))
COMBINATIONS = {
    "extras": f"{POSTGRES},{EXTRAS},control.database.caSecret=db-ca",
    "defaults": "",
    "postgres": POSTGRES,
    "existing": "keys.existingSecret=k,tls.existingSecret=t,control.persistence.existingClaim=c",
    "balancers": "relay.mode=service,relay.workers=4,relay.service.entryAddress=voice.example.com",
    "node-ports": "relay.mode=service,relay.service.type=NodePort,networkPolicy.enabled=true",
    "named": "relay.address=voice-{ordinal}.example.com,image.registry=example.com/a,image.pullSecrets={p}",
    "everything": f"{POSTGRES},{MONITORED},relay.autoscaling.enabled=true,relay.xdp=eth0,"
                  "networkPolicy.enabled=true,networkPolicy.nodeCIDRs={10.0.0.0/8},relay.nodeSelector.a=b,"
                  "relay.podLabels.a=b,control.podAnnotations.a=b,control.tolerations[0].operator=Exists",
}

pytestmark = pytest.mark.skipif(not shutil.which("helm"), reason="NOT TESTED: helm is not installed")


def helm(*arguments, values=""):
    return subprocess.run(["helm", *arguments, CHART, "--set", values], capture_output=True, text=True)


def render(values="", release="wilco"):
    """Each object, by "Kind/name"."""
    done = helm("template", "--namespace=voice", release, values=values)
    assert done.returncode == 0, done.stderr
    documents = [each for each in yaml.safe_load_all(done.stdout) if each]
    named = {f"{each['kind']}/{each['metadata']['name']}": each for each in documents}
    assert len(named) == len(documents)
    return named


def pods_of(objects):
    return [each["spec"]["template"]["spec"] if "template" in each["spec"] else each["spec"]
            for each in objects.values() if each["kind"] in ("Deployment", "StatefulSet", "Pod")]


@pytest.mark.parametrize("name", COMBINATIONS)
def test_it_lints_and_every_container_is_locked_down(name):
    linted = helm("lint", "--strict", values=COMBINATIONS[name])
    assert linted.returncode == 0, linted.stdout
    pods = pods_of(render(COMBINATIONS[name]))
    assert len(pods) == 3 + ("autoscaling" in COMBINATIONS[name])
    for pod in pods:
        assert pod["automountServiceAccountToken"] is False
        for container in pod["containers"] + pod.get("initContainers", []):
            context = pod["securityContext"] | container["securityContext"]
            assert context["readOnlyRootFilesystem"] and not context["allowPrivilegeEscalation"]
            assert context["capabilities"]["drop"] == ["ALL"]
            assert context["runAsNonRoot"] != ("--xdp=eth0" in container.get("args", []))
            mounted = {mount["name"] for mount in container["volumeMounts"]}
            assert mounted <= {volume["name"] for volume in pod["volumes"]}


@pytest.mark.parametrize("values, cause", [
    ("replicas=3", "replicas"),
    ("relay.worker=2", "worker"),
    ("control.settings.listen=x", "listen"),
    ("relay.mode=hostPort", "mode"),
    ("relay.address=voice.example.com:7400", "address"),
    ("relay.replicas=1", "a relay to drain to"),
    ("relay.workers=11", "two relays would need one port"),
    ("relay.port=65530", "would be 65540"),
    ("relay.port=9400", "runs into the voice ports"),
    ("relay.autoscaling.minReplicas=9", "above maxReplicas"),
    ("relay.mode=service,relay.xdp=eth0", "relay.xdp needs relay.mode=host"),
    ("relay.service.entryAddress=a", "needs relay.mode=service"),
    ("relay.service.type=NodePort", "needs relay.mode=service"),
    ("relay.mode=service,relay.service.type=NodePort,relay.service.loadBalancerClass=a", "type=LoadBalancer"),
    ("control.service.loadBalancerSourceRanges={10.0.0.0/8}", "type=LoadBalancer"),
    ("control.replicas=2", "needs PostgreSQL"),
    (f"{POSTGRES},control.database.existingSecret=s", "not both"),
    ("control.database.caSecret=s", "caSecret needs PostgreSQL"),
    ("relay.extraEnv[0].value=x", "name"),
    ("networkPolicy.enabled=true", "nodeCIDRs is required"),
])
def test_bad_values_are_refused_by_name(values, cause):
    done = helm("template", values=values)
    assert done.returncode != 0 and cause in done.stderr


def test_each_relay_that_may_exist_has_its_own_ports_and_is_routed_while_it_drains():
    objects = render("relay.mode=service,relay.workers=10,relay.autoscaling.enabled=true")
    services = [objects[f"Service/wilco-relay-{ordinal}"]["spec"] for ordinal in range(8)]
    ports = [(port["protocol"], port["port"]) for service in services for port in service["ports"]]
    assert len(set(ports)) == len(ports) == 8 * 10 * 2
    assert all(service["publishNotReadyAddresses"] for service in services)


def test_controls_balancer_can_be_held_to_some_callers():
    objects = render("control.service.type=LoadBalancer,"
                     "control.service.loadBalancerSourceRanges={10.0.0.0/8}")
    assert objects["Service/wilco-control"]["spec"]["loadBalancerSourceRanges"] == ["10.0.0.0/8"]


def test_control_can_check_its_database_against_a_private_ca():
    pod = render(COMBINATIONS["extras"])["Deployment/wilco-control"]["spec"]["template"]["spec"]
    container, = pod["containers"]
    variables = {each["name"]: each.get("value") for each in container["env"]}
    volume, = (each for each in pod["volumes"] if each.get("secret", {}).get("secretName") == "db-ca")
    mount, = (each for each in container["volumeMounts"] if each["name"] == volume["name"])
    assert variables["PGSSLROOTCERT"] == f"{mount['mountPath']}/{volume['secret']['items'][0]['path']}"
    assert variables["PGSSLMODE"] == "verify-full"


@pytest.mark.parametrize("workload", ["Deployment/wilco-control", "StatefulSet/wilco-relay"])
def test_a_pod_takes_further_variables_and_volumes(workload):
    pod = render(EXTRAS)[workload]["spec"]["template"]["spec"]
    assert {"name": "OWN", "value": "yes"} in pod["containers"][0]["env"]
    assert {"name": "own", "mountPath": "/own"} in pod["containers"][0]["volumeMounts"]
    assert {"name": "own", "secret": {"secretName": "s"}} in pod["volumes"]


@pytest.mark.parametrize("values, flags, grace_s", [
    ("", [], 610), ("relay.drainTimeoutSeconds=45", ["--drain-timeout-s=45"], 55)])
def test_a_relay_is_not_killed_while_it_may_be_draining(values, flags, grace_s):
    pod = render(values)["StatefulSet/wilco-relay"]["spec"]["template"]["spec"]
    assert [flag for flag in pod["containers"][0]["args"] if "drain" in flag] == flags
    assert pod["terminationGracePeriodSeconds"] == grace_s


def test_a_service_mesh_is_told_that_the_api_has_tls():
    assert [port["appProtocol"] for port in render()["Service/wilco-control"]["spec"]["ports"]] == ["tls"]


def test_a_relay_has_as_much_memory_as_control():
    control, relay = (render()[name]["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]
                      for name in ("Deployment/wilco-control", "StatefulSet/wilco-relay"))
    assert control["memory"] == relay["memory"] == "2Gi"


def test_it_renders_without_the_values_that_came_after_0_2_0():
    """As in helm upgrade --reuse-values."""
    later = ["control.database.caSecret", "control.database.caSecretKey",
             *(f"{part}.extra{kind}" for part in ("control", "relay")
               for kind in ("Env", "Volumes", "VolumeMounts"))]
    fixed = f"{POSTGRES},{COMBINATIONS['existing']}"
    assert render(",".join([fixed, *(f"{key}=null" for key in later)])) == render(fixed)


def test_secrets_of_ones_own_leave_nothing_random():
    assert render(COMBINATIONS["existing"]) == render(COMBINATIONS["existing"])


def test_the_longest_release_name_fits():
    objects = render(COMBINATIONS["balancers"] + ",relay.replicas=101", release="r" * 53)
    assert max(len(name.split("/")[1]) for name in objects if name.startswith("Service/")) <= 63


def test_control_takes_the_settings_file(tmp_path):
    objects = render("control.settings.max_sessions=5000000,control.settings.nets[0].id=all,"
                     "control.settings.nets[0].kind=global," + COMBINATIONS["balancers"])
    text = objects["ConfigMap/wilco-control"]["data"]["control.yaml"]
    assert "voice.example.com:7399" in text
    file = tmp_path / "control.yaml"
    file.write_text(text)
    subprocess.run([BIN / "wilco-control", "--check-config", "--config", file], check=True)


def test_every_limit_of_control_can_be_set():
    usage = subprocess.run([BIN / "wilco-control", "--help"], capture_output=True, text=True).stdout
    keys = {flag.replace("-", "_") for flag in re.findall(r"--(max-[a-z-]+)", usage)}
    assert "max_state_mib" in keys
    objects = render(",".join(f"control.settings.{key}=256" for key in keys))
    assert keys <= set(yaml.safe_load(objects["ConfigMap/wilco-control"]["data"]["control.yaml"]))


def test_alerts_and_dashboards_are_those_of_compose_held_to_the_release(tmp_path):
    objects = render(MONITORED)
    rules = objects["PrometheusRule/wilco-alerts"]["spec"]
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    subprocess.run(["promtool", "check", "rules", tmp_path / "rules.json"], check=True)
    for rule in (rule for group in rules["groups"] for rule in group["rules"]):
        selectors = re.findall(r"\b(?:up|wilco_\w+)\b(.{0,21})", rule["expr"])
        assert set(selectors) == {'{fleet="voice/wilco",'}, rule
    dashboards = objects["ConfigMap/wilco-dashboards"]["data"]
    assert dashboards == {path.name: path.read_text() for path in CHART.glob("dashboards/*")}


def test_every_version_is_the_projects():
    version = re.search(r"project\(wilco VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
    assert set(re.findall(r"image: wilco-\w+:(\S+)", (ROOT / "docker/compose.yaml").read_text())) == {version}
