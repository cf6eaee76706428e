import re
from pathlib import Path

from rig import Process
from rig.programs import run

from .release import PREVIOUS


def _fields(output):
    return dict(line.split("=", 1) for line in output.splitlines())


class Game:
    """game.c, compiled with 0.2.0's header and linked against 0.2.0's library."""

    def __init__(self, folder):
        self._program = folder / "game"
        run("cc", "-std=c99", "-Wall", "-Werror", Path(__file__).with_name("game.c"),
            "-I", PREVIOUS.c_headers, PREVIOUS.library, "-o", self._program)

    def _environment(self, release):
        environment = {"LD_LIBRARY_PATH": str(release.library.parent)}
        assert f"=> {release.library} " in run("ldd", self._program, env=environment)
        return environment

    def run(self, release, *arguments):
        """On that version's library. Returns the KEY=VALUE lines that it prints."""
        return _fields(run(self._program, *arguments, env=self._environment(release), timeout=60))

    def start(self, release, cluster, *arguments):
        return cluster.own(Process(cluster.folder, "game", [self._program, *arguments],
                                   self._environment(release)))

    @staticmethod
    def printed(process):
        return _fields(process.stdout_path.read_text())


def layout(release, folder):
    """What the compiler makes, with this version's header, of every constant and struct in 0.2.0's."""
    header = re.sub(r"//.*", "", (PREVIOUS.c_headers / "wilco/wilco.h").read_text())
    expressions = re.findall(r"\b(WILCO_[A-Z_]+) =", header)
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.S):
        body = re.sub(r"\(\*(\w+)\)\(.*?\)", r" \1", body, flags=re.S)  # A callback's name alone.
        expressions += [f"sizeof({name})",
                        *(f"offsetof({name}, {field})" for field in re.findall(r"(\w+)[,;]", body))]
    prints = "".join(f'printf("{each}=%lld\\n", (long long){each});\n' for each in expressions)
    source = folder / "layout.c"
    source.write_text(f"#include <stddef.h>\n#include <stdio.h>\n#include <wilco/wilco.h>\n"
                      f"int main(void) {{\n{prints}}}\n")
    run("cc", source, "-I", release.c_headers, "-o", folder / "layout")
    return _fields(run(folder / "layout"))


def exports(release):
    return set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols", release.library).split())
