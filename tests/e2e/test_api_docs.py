"""The commands in docs/games/control-api.md, run as they are written."""

import os
import re
import shutil
import subprocess

import pytest

from rig import ROOT
from rig.api import METHODS

PAGE = (ROOT / "docs/games/control-api.md").read_text()


def run_block(containing, **variables):
    block, = (block for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL) if containing in block)
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(["bash", "-ec", block], cwd=ROOT, env=environment, stdout=subprocess.PIPE,
                          text=True,
                          check=True, timeout=120).stdout


def test_grpcurl_lists_the_services_and_admits_a_player(cluster):
    if not shutil.which("grpcurl"):
        pytest.skip("NOT TESTED: grpcurl is not on the PATH")
    output = run_block("grpcurl", STATE=cluster.control.state_dir)
    for service in ("wilco.v1.AdminService", "wilco.v1.GameService", "grpc.health.v1.Health"):
        assert service in output
    assert '"SERVING"' in output
    cluster.bot(re.search(r'"token": "(.*)"', output)[1])


def test_the_python_example_plays_its_match(cluster, tmp_path):
    output = run_block("game_server.py", STATE=cluster.control.state_dir, STUBS=tmp_path / "stubs",
                       MATCH_SECONDS=1)
    assert "dan is shot down: WRITE_STATE_APPLIED" in output
    assert 30 <= cluster.control.metric("wilco_control_positions_accepted_total") <= 40
    assert len(list((tmp_path / "stubs/tokens").iterdir())) == 4


def test_every_method_is_documented():
    assert [method for method in METHODS if f"{method}`" not in PAGE] == []
