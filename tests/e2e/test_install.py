"""What `cmake --install` gives a game's build. packages.py has the .deb files and FetchContent."""

import re
import shlex

import pytest

from rig import ROOT
from rig.programs import BUILD, expect_heard, run

CONSUMERS = ROOT / "tests/e2e/consumers"
C_HEADER = (ROOT / "clients/sdk/c/include/wilco/wilco.h").read_text()
C_FUNCTIONS = set(re.findall(r"^WILCO_API [^(]*?(wilco_\w+)\(", C_HEADER, re.MULTILINE))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, and used from another."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def pkg_config(prefix, *arguments):
    return shlex.split(run("pkg-config", *arguments, env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}))


def configure(source, build, prefix, *options, **run_options):
    return run("cmake", "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", *options,
               **run_options)


def test_nothing_installed_names_the_checkout(prefix):
    for file in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(ROOT) not in file.read_text(), file
    for file in [*prefix.glob("bin/*"), prefix / "lib/libwilco.so"]:
        dynamic = run("readelf", "--dynamic", file)
        assert "renamenoise" not in dynamic, file
        for paths in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", dynamic):
            assert all(path.startswith("$ORIGIN/") for path in paths.split(":")), file


def test_nothing_installed_needs_the_compilers_own_folder(prefix):
    """The C++ runtime is carried or linked in, unless it is the system's."""
    for file in [*prefix.glob("bin/*"), prefix / "lib/libwilco.so"]:
        carried = list(prefix.glob("lib/wilco-*/libstdc++.so.6"))
        if not carried:
            assert re.search(r"libstdc\+\+.so.6 => (/usr)?/lib", run("ldd", file)), file
        elif file.suffix == ".so":
            assert "libstdc++" not in run("readelf", "--dynamic", file)
        else:
            assert f"libstdc++.so.6 => {prefix}/" in run("ldd", file), file


def test_the_c_library_exports_its_header_and_links_no_grpc(prefix):
    library = prefix / "lib/libwilco.so"
    assert set(run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()) == C_FUNCTIONS
    assert not re.search("grpc|protobuf", run("ldd", library))


def test_c_has_each_method_of_the_client_and_each_function_is_tested():
    header = (ROOT / "clients/sdk/api/include/wilco/client.h").read_text()
    methods = set(re.findall(r"^  \w[^(]* (\w+)\(", header.split("class Client {")[1], re.MULTILINE))
    assert len(methods) > 25
    assert {f"wilco_client_{method}" for method in methods - {"Client"}} <= C_FUNCTIONS
    tests = "".join(file.read_text() for file in (ROOT / "tests/unit/c_api").iterdir())
    assert C_FUNCTIONS - set(re.findall(r"wilco_\w+", tests)) == set()


def test_the_installed_examples_build_with_find_package(prefix, tmp_path, cluster, speech_file):
    configure(prefix / "share/wilco/examples", tmp_path / "build", prefix)
    run("cmake", "--build", tmp_path / "build", "--target", "hello-cpp", "hello-c")
    for name in ("hello-cpp", "hello-c"):
        expect_heard(cluster, speech_file, lambda token: run(tmp_path / "build" / name, token, speech_file))


def test_a_game_server_builds_with_find_package(prefix, tmp_path, cluster):
    configure(CONSUMERS / "game_server", tmp_path / "build", prefix)
    run("cmake", "--build", tmp_path / "build")
    cluster.bot(run(tmp_path / "build/admit", cluster.control.credentials("game")))
    run("protoc", f"-I{prefix}/include", f"--python_out={tmp_path}", "wilco/v1/game.proto")


def test_find_package_names_what_is_missing(prefix, tmp_path):
    error = configure(CONSUMERS / "game_server", tmp_path, prefix, expect=1,
                      env={"PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert re.search(r"wilco::game needs .* grpc\+\+", error, re.DOTALL)


def test_pkg_config_is_enough_to_link(prefix, tmp_path):
    examples = prefix / "share/wilco/examples"
    for package, compiler, source in (
            ("wilco", ["cc", "-std=c99", "-pedantic-errors"], examples / "hello.c"),
            ("wilco-files", ["c++", "-std=c++20"], examples / "hello.cpp"),
            ("wilco-game", ["c++", "-std=c++20"], CONSUMERS / "game_server/admit.cpp")):
        run(*compiler, source, "-o", tmp_path / package, *pkg_config(prefix, "--cflags", "--libs", package))
    assert "usage" in run(tmp_path / "wilco-files", expect=1)


@pytest.mark.parametrize("language, compiler", [("cpp", ["c++", "-std=c++20"]), ("c", ["cc", "-std=c99"])])
def test_the_snippets_in_the_docs_compile(prefix, tmp_path, language, compiler):
    """Each is the body of a function, but for its #include lines."""
    includes, functions = [], []
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        text = page.read_text()
        for found in re.finditer(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            includes += re.findall("^#include.*", found[1], re.MULTILINE)
            body = re.sub("^#include.*", "", found[1], flags=re.MULTILINE)
            names = "using namespace wilco::sdk;" if language == "cpp" and "wilco::game" not in body else ""
            line = text.count("\n", 0, found.start(1)) + 1
            functions.append(f'void snippet_{len(functions)}(void) {{ {names}\n'
                             f'#line {line} "{page}"\n{body}}}')
    assert functions
    source = tmp_path / f"snippets.{language}"
    source.write_text("\n".join([*includes, f'#include "{CONSUMERS}/snippets.h"', *functions]))
    run(*compiler, "-fsyntax-only", "-Werror", source, *pkg_config(prefix, "--cflags", "wilco-game"))
