"""The .deb files and FetchContent, in a fresh Debian root with no checkout: scripts/test packages.

The tests share the root and run in order, so that each shows that it needs no more than it installs.
"""

import os
import re
import shutil
import sys

import pytest

from rig import ROOT, free_port, speech
from rig.programs import BUILD, EXAMPLES, expect_heard, run

GUIDE = (ROOT / "docs/games/linking.md").read_text()


def guide_block(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)
    return next(block for block in blocks if containing in block)


class Root:
    def __init__(self, path):
        self.path = path

    def run(self, *command, folder="/work", **options):
        """Whatever the command leaves running ends with it."""
        return run("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
                   f"--root={self.path}", f"--wd={folder}", "env", "-i",
                   "PATH=/wilco/build/tools/bin:/usr/local/bin:/usr/sbin:/usr/bin",
                   "DEBIAN_FRONTEND=noninteractive", *command, **options)

    def install(self, *names):
        ours = {file.name.split("_")[0]: f"/debs/{file.name}" for file in (self.path / "debs").iterdir()}
        self.run("apt-get", "install", "-y", "--no-install-recommends", *(ours.get(n, n) for n in names))

    def fetch_toolchain(self):
        """Debian's compiler is too old. The CAs that this machine adds may be a proxy's."""
        shutil.copy(shutil.which("micromamba"), self.path / "usr/local/bin")
        own_cas = "usr/local/share/ca-certificates"
        if os.path.isdir(f"/{own_cas}"):
            shutil.copytree(f"/{own_cas}", self.path / own_cas, dirs_exist_ok=True)
        self.install("ca-certificates")
        self.run("update-ca-certificates")
        shutil.copytree(ROOT / "scripts", self.path / "wilco/scripts")
        self.run("/wilco/scripts/lib/toolchain.sh")

    def project(self, name, cmake_lists, *sources):
        folder = self.path / "work" / name
        folder.mkdir()
        (folder / "CMakeLists.txt").write_text(cmake_lists)
        for source in sources:
            shutil.copy(source, folder)

    def build(self, name, *options):
        log = self.run("cmake", "-S", name, "-B", f"{name}/build", "-G", "Ninja", *options)
        self.run("cmake", "--build", f"{name}/build", "--parallel", os.cpu_count())
        return log


@pytest.fixture(scope="module")
def root(tmp_path_factory, speech_file):
    assert os.geteuid() == 0, "making a fresh root takes root: run this with sudo"
    path = tmp_path_factory.mktemp("debian") / "root"
    suite = run("sh", "-c", '. /etc/os-release && echo "$VERSION_CODENAME"').strip()
    mirror = run("bash", "-c", ". scripts/lib/private_apt.sh && debian_mirror", cwd=ROOT).strip()
    run("unshare", "--mount", "mmdebstrap", "--variant=apt", "--skip=cleanup/apt/lists",
        "--dpkgopt=force-unsafe-io", suite, path, mirror)
    (path / "debs").mkdir()
    for package in (BUILD / "packages").glob("*.deb"):
        shutil.copy(package, path / "debs")
    (path / "work").mkdir()
    shutil.copy(speech_file, path / "work/speech.wav")
    yield Root(path)
    shutil.rmtree(path)


def heard_from(root, cluster, speech_file, *program):
    return expect_heard(cluster, speech_file, lambda token: root.run(*program, token, "/work/speech.wav"))


def test_the_packages_alone_run_a_call_between_two_bots(root, speech_file):
    root.install("wilco-server", "wilco-bot")
    script = guide_block("sh", "wilco-bot --token-file")
    script = re.sub(r"127\.0\.0\.1:\d+", lambda _: f"127.0.0.1:{free_port()}", script)
    output = root.run("bash", "-ec", script, timeout=120)
    assert '"event":"transmission_end"' in output
    assert speech.likeness(speech_file, root.path / "work/heard.wav") > 0.7


def test_the_units_are_there_and_off_and_settings_survive_a_reinstall(root):
    assert root.run("id", "-un", "wilco").strip() == "wilco"
    assert (root.path / "usr/lib/systemd/system/wilco-relay@.service").exists()
    assert "rmem_max" in (root.path / "usr/lib/sysctl.d/10-wilco.conf").read_text()
    assert not list((root.path / "etc/systemd").rglob("wilco*"))
    settings = root.path / "etc/wilco/control.yaml"
    assert settings.stat().st_mode & 0o777 == 0o600
    settings.write_text("# Mine.\n")
    root.install("--reinstall", "wilco-server")
    assert settings.read_text() == "# Mine.\n"
    root.run("apt-get", "purge", "-y", "--autoremove", "wilco-server", "wilco-bot")
    assert not settings.exists()


def test_fetch_content_needs_no_grpc_and_no_installed_wilco(root, cluster, speech_file):
    root.install("git", *re.findall(r"[\w+.-]+", guide_block("sh", "libutfcpp-dev").split("install")[1]))
    root.fetch_toolchain()
    assert not (root.path / "usr/include/grpc").exists()
    repository = root.path / "wilco.git"
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    run("git", "init", "--bare", "--initial-branch=main", repository)
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--message=snapshot")

    lists = re.sub(r"GIT_REPOSITORY \S+", "GIT_REPOSITORY file:///wilco.git", guide_block("cmake", "FetchC"))
    lists += "add_executable(hello-c hello.c)\ntarget_link_libraries(hello-c PRIVATE wilco::c)\n"
    root.project("fetched", lists, EXAMPLES / "hello.cpp", EXAMPLES / "hello.c")
    assert "Noise filter: speexdsp" in root.build("fetched")
    heard_from(root, cluster, speech_file, "fetched/build/hello")
    heard_from(root, cluster, speech_file, "fetched/build/hello-c")

    library = root.path / "work/fetched/build/_deps/wilco-build/lib/libwilco.so"
    assert not re.search("SDL|curl|yaml", run("readelf", "--dynamic", library))
    assert run(sys.executable, "-c", f"""if True:
        import ctypes
        wilco = ctypes.CDLL("{library}")
        print(wilco.wilco_has_module(b"settings"),
              wilco.wilco_settings_parse(b"", ctypes.byref(ctypes.c_void_p())))""") == "0 5\n"


def test_fetch_content_takes_the_audio_libraries_from_a_prefix(root, cluster, speech_file):
    built = ROOT / "build/deps/native"
    if not built.exists():
        pytest.skip("NOT TESTED: scripts/install has not built the audio libraries")
    shutil.copytree(built, root.path / "audio", symlinks=True)
    assert "Noise filter: ReNameNoise" in root.build("fetched", "-DWILCO_LIBRARIES_ROOT=/audio")
    shutil.rmtree(root.path / "audio")
    heard_from(root, cluster, speech_file, "fetched/build/hello")


def test_python_needs_only_the_shared_library(root, cluster, speech_file):
    root.install("libwilco0", "python3")
    shutil.copy(EXAMPLES / "hello.py", root.path / "work")
    heard_from(root, cluster, speech_file, "python3", "hello.py")


def test_a_fresh_project_builds_against_the_installed_package(root, cluster, speech_file):
    root.install("libwilco-dev")
    root.project("found", guide_block("cmake", "find_package"), EXAMPLES / "hello.cpp")
    root.build("found")
    heard_from(root, cluster, speech_file, "found/build/hello")

    root.run("bash", "-ec", "cp /usr/share/wilco/examples/hello.c* .\n"
             + guide_block("sh", "pkg-config --cflags"))
    heard_from(root, cluster, speech_file, "./hello-c")
    heard_from(root, cluster, speech_file, "./hello-cpp")
    assert not (root.path / "usr/include/grpc").exists()


def test_the_c_api_works_beside_debians_own_compiler_and_runtime(root, cluster, speech_file):
    root.install("g++")
    root.run("/usr/bin/gcc", "hello.c", "-o", "hello-debian", "-Wl,--no-as-needed", "-lstdc++", "-lwilco")
    heard_from(root, cluster, speech_file, "./hello-debian")


def test_a_game_server_builds_against_its_package(root, cluster):
    root.install("libwilco-game-dev", "wilco-protos")
    shutil.copytree(ROOT / "tests/e2e/consumers/game_server", root.path / "work/server")
    root.build("server")
    shutil.copy(cluster.control.credentials("game"), root.path / "work")
    cluster.bot(root.run("server/build/admit", "game.yaml"))


def test_the_desktop_client_starts(root):
    root.install("wilco-radio")
    assert "wilco-radio" in root.run("wilco-radio", "--help")
