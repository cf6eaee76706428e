"""Checks that the C++ keeps to its layers. Usage: check_layers.py LAYERS_FILE [ROOT]

A folder includes only from the folders that it links, links only downward, and if it is a core, has no clock,
thread or I/O. Tests may include
anything, and benchmarks each other. CMake writes LAYERS_FILE.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

CORES = {
    "libs/model", "libs/room", "libs/crypto", "libs/wire", "libs/dsp",
    "services/relay/routing", "services/relay/core", "services/control/core",
    "clients/sdk/link", "clients/sdk/capture", "clients/sdk/playout", "clients/sdk/mix",
    "clients/sdk/session",
}
# What each part of the tree may link. The first match counts.
MAY_LINK = {
    "libs/": ("libs/", "protos"),
    "services/relay/": ("services/relay/", "libs/", "protos"),
    "services/control/": ("services/control/", "libs/", "protos"),
    "clients/sdk/": ("clients/sdk/", "libs/model", "libs/crypto", "libs/wire", "libs/dsp", "libs/loop"),
    "clients/": ("clients/", "libs/", "protos"),
}
INCLUDE = re.compile(r'#include "((?:libs|services|clients|tests)/[^"]+)"')
NOT_IN_A_CORE = re.compile(
    r"#include <(thread|mutex|condition_variable|future|[fi]o?stream|uv\.h|unistd\.h|sys/|grpc|spdlog)"
    r"|_clock::now\(")
PRIVATE_API = re.compile(r"\bgrpc::internal\b")


def link_faults(folder: str, linked: set[str]) -> Iterator[str]:
    allowed = next((prefixes for part, prefixes in MAY_LINK.items() if folder.startswith(part)), ("",))
    for other in sorted(linked):
        if not other.startswith(allowed):
            yield f"{folder}/CMakeLists.txt: it may not link {other}"
        elif folder in CORES and other not in CORES:
            yield f"{folder}/CMakeLists.txt: a core may not link {other}, which is not one"


def line_fault(folder: str, linked: set[str], line: str) -> str | None:
    include = INCLUDE.match(line)
    is_among_benchmarks = include and all(path.startswith("clients/bench/") for path in (folder, include[1]))
    if include and not folder.startswith("tests/") and not is_among_benchmarks:
        if str(PurePosixPath(include[1]).parent) not in linked | {folder}:
            return f"{folder} does not link the folder of {include[1]}"
    if folder in CORES and NOT_IN_A_CORE.search(line):
        return "a core has no clock, thread or I/O"
    if PRIVATE_API.search(line):
        return "this is not a public API"
    return None


def faults(layers: str, root: Path) -> Iterator[str]:
    for folder, *others in (line.split() for line in layers.splitlines()):
        linked = set(others) - {"."}
        yield from link_faults(folder, linked)
        for file in sorted([*(root / folder).glob("*.h"), *(root / folder).glob("*.cpp")]):
            for number, line in enumerate(file.read_text().splitlines(), 1):
                if fault := line_fault(folder, linked, line):
                    yield f"{folder}/{file.name}:{number}: {fault}"


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    sys.exit("\n".join(faults(Path(sys.argv[1]).read_text(), Path(*sys.argv[2:]))) or 0)
