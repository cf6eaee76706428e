"""The lint that keeps the C++ to its layers."""

import sys

import pytest

from rig import ROOT
from rig.programs import BUILD, run


@pytest.mark.parametrize("folder, line, complaint", [
    ("services/relay/routing", '#include "services/relay/core/engine.h"', "does not link"),
    ("clients/sdk/session", '#include "libs/loop/loop.h"', "does not link"),
    ("clients/bot", '#include "clients/sdk/link/link.h"', "does not link"),
    ("clients/sdk/session", "#include <thread>", "no clock, thread or I/O"),
    ("services/control/core", "auto now = std::chrono::steady_clock::now();", "no clock, thread or I/O"),
    ("services/control/app", "grpc::internal::Call call;", "not a public API"),
])
def test_a_line_that_crosses_a_layer_is_named(tmp_path, folder, line, complaint):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "new.cpp").write_text(f"\n{line}\n")
    said = run(sys.executable, ROOT / "scripts/check_layers.py", BUILD / "layers.txt", tmp_path, expect=1)
    assert said.startswith(f"{folder}/new.cpp:2: ") and complaint in said


def test_a_link_that_crosses_a_layer_is_named(tmp_path):
    (tmp_path / "layers.txt").write_text("libs/wire libs/loop\nclients/sdk/api libs/rpc\n")
    said = run(sys.executable, ROOT / "scripts/check_layers.py", tmp_path / "layers.txt", tmp_path, expect=1)
    assert "a core may not link libs/loop" in said and "may not link libs/rpc" in said
