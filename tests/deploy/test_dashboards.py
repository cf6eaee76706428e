import json
import math
import re
import shutil
import subprocess
import urllib.parse
import urllib.request

import pytest

from rig import ROOT, Cluster, Process, free_port, wait_until
from rig.load import Load

DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in ROOT.glob("charts/wilco/dashboards/*.json")}
SCHEMA = "@grafana/schema@11.6.3"  # As in docker/compose.yaml.
PANELS = {"stat": "Stat", "timeseries": "TimeSeries", "heatmap": "Heatmap"}
PRELUDE = """
import { Dashboard, GraphFieldConfig } from '@grafana/schema';
// JSON has an enum's values, and not its members. An option that is left out takes its default.
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
type Some<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]?: Some<T[K]> } : T;
"""


class Prometheus:
    def __init__(self, cluster):
        def job(name, services):
            targets = [f"127.0.0.1:{service.metrics_port}" for service in services]
            return {"job_name": name, "static_configs": [{"targets": targets, "labels": {"fleet": "test"}}]}
        config = cluster.folder / "prometheus.json"
        config.write_text(json.dumps({"global": {"scrape_interval": "500ms"}, "scrape_configs": [
            job("wilco-control", cluster.controls), job("wilco-relay", cluster.relays)]}))
        self._address = f"127.0.0.1:{free_port()}"
        cluster.own(Process(cluster.folder, "prometheus", [
            "prometheus", f"--config.file={config}", f"--storage.tsdb.path={cluster.folder}/tsdb",
            f"--web.listen-address={self._address}"]))

    def query(self, expression):
        """The series that have a number for a value."""
        url = f"http://{self._address}/api/v1/query?" + urllib.parse.urlencode({"query": expression})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
                return [row for row in json.load(response)["data"]["result"]
                        if math.isfinite(float(row["value"][1]))]
        except OSError:
            return []


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """It scrapes control and two relays, on which 256 players fly and talk."""
    with Cluster(tmp_path_factory.mktemp("watched")) as cluster:
        cluster.start_control()
        cluster.start_relay()
        cluster.start_relay()
        server = Prometheus(cluster)
        wait_until(lambda: len(server.query("up == 1")) == 3, "the first scrapes", 60)
        cluster.own(Load(cluster, "mixed", 2)).wait_until_measuring()
        # A rate needs calls after the scrape that first saw their kind.
        called = "rate(wilco_control_call_seconds_sum[5m]) > 0"
        wait_until(lambda: cluster.ctl("status") and server.query(called), called)
        yield server


def expand(expression, fleet=".*", relay=".*"):
    return expression.replace("$__rate_interval", "5m").replace("$fleet", fleet).replace("$relay", relay)


@pytest.mark.parametrize("name", DASHBOARDS)
def test_every_query_returns_data(prometheus, name):
    chosen = {}
    for variable in DASHBOARDS[name]["templating"]["list"][1:]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        chosen[variable["name"]] = "|".join(row["metric"][label] for row in prometheus.query(expand(series)))
        assert chosen[variable["name"]]
    for panel in DASHBOARDS[name]["panels"]:
        for target in panel["targets"]:
            rows = wait_until(lambda: prometheus.query(expand(target["expr"], **chosen)), target["expr"])
            assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= set(rows[0]["metric"])
            assert not prometheus.query(expand(target["expr"], fleet="another")), "it ignores the fleet"


def test_every_metric_of_an_alert_exists(prometheus):
    for metric in set(re.findall(r"wilco_\w+", (ROOT / "charts/wilco/alerts.yaml").read_text())):
        wait_until(lambda: prometheus.query(metric), metric)


def typed(dashboard):
    """TypeScript in which the dashboard, and each panel's own options, are given Grafana's types."""
    lines = [f"export const dashboard: Json<Dashboard> = {json.dumps(dashboard)};"]
    for panel in dashboard["panels"]:
        custom = panel["fieldConfig"]["defaults"].get("custom", {})
        types = f"{panel['type']}/panelcfg/x/{PANELS[panel['type']]}PanelCfg_types.gen"
        lines += [f"import * as panel{panel['id']} from '@grafana/schema/dist/esm/raw/composable/{types}';",
                  f"export const options{panel['id']}: Some<panel{panel['id']}.Options> = "
                  f"{json.dumps(panel.get('options', {}))};",
                  f"export const custom{panel['id']}: Some<GraphFieldConfig> = {json.dumps(custom)};"]
    return "\n".join([PRELUDE, *lines])


@pytest.mark.skipif(not shutil.which("npm"), reason="NOT TESTED: npm is not installed")
def test_they_pass_grafanas_schema(tmp_path):
    subprocess.run(["npm", "install", "--prefix", tmp_path, "--ignore-scripts", "--no-audit", "--no-fund",
                    "--prefer-offline", SCHEMA, "typescript@5.8.3"], check=True)
    spoiled = json.loads(json.dumps(DASHBOARDS["wilco-fleet"]).replace('"absolute"', '"relative"', 1))
    for name, dashboard in (DASHBOARDS | {"spoiled": spoiled}).items():
        (tmp_path / f"{name}.ts").write_text(typed(dashboard))
    checked = subprocess.run(
        ["node_modules/.bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "--target", "es2020",
         "--moduleResolution", "node", *(path.name for path in tmp_path.glob("*.ts"))],
        cwd=tmp_path, capture_output=True, text=True)
    assert set(re.findall(r"^(\S+)\.ts\(", checked.stdout, re.M)) == {"spoiled"}, checked.stdout
