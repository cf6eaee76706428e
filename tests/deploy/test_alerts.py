import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from rig import ROOT

ALERTS = ROOT / "charts/wilco/alerts.yaml"
GROUPS = yaml.safe_load(ALERTS.read_text())["groups"]
RULES = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
CASES = yaml.safe_load(Path(__file__).with_name("alert_cases.yaml").read_text())


def with_target_labels(series):
    name = series.split("{")[0]
    labels = {"fleet": "f", "instance": "i", "job": "-".join(name.split("_")[:2])}
    labels |= dict(re.findall(r'(\w+)="([^"]*)"', series))
    return name + "{" + ",".join(f'{label}="{value}"' for label, value in labels.items()) + "}"


def case(alert, series, labels):
    rule = RULES[alert]
    expected = labels and [{"exp_labels": rule["labels"] | labels, "exp_annotations": rule["annotations"]}]
    return {"interval": "1m",
            "input_series": [{"series": with_target_labels(name), "values": series[name]} for name in series],
            "alert_rule_test": [{"eval_time": "20m", "alertname": alert, "exp_alerts": expected}]}


def promtool_test(folder, tests):
    (folder / "tests.json").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": tests}))
    subprocess.run(["promtool", "test", "rules", folder / "tests.json"], check=True)


@pytest.mark.parametrize("alert", RULES)
def test_it_fires_and_keeps_quiet(alert, tmp_path):
    cases = CASES[alert]
    assert cases["fires"] and cases["quiet"]
    labels = {"fleet": "f"} | cases.get("labels", {})
    promtool_test(tmp_path, [case(alert, each, labels) for each in cases["fires"]]
                  + [case(alert, each, None) for each in cases["quiet"]])


def test_a_control_that_is_not_even_a_target_is_missed(tmp_path):
    promtool_test(tmp_path, [case("WilcoNoLeader", {"wilco_relay_rooms": "1x20"}, {"job": "wilco-control"})])


def test_the_runbook_has_an_entry_for_each_alert_and_no_other():
    assert re.findall(r"^### (\w+)$", (ROOT / "docs/operators/runbook.md").read_text(), re.M) == list(RULES)
    for alert, rule in RULES.items():
        assert rule["annotations"]["runbook"] == f"docs/operators/runbook.md#{alert.lower()}"
