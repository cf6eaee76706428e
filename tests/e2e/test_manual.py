"""The manual's links lead somewhere, and its tables keep up with the programs."""

import re

import pytest

from rig import BIN, ROOT
from rig.programs import run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def links(page):
    """Those within the project, as (file, anchor)."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def resolves(file, anchor):
    if not anchor or not file.exists():
        return file.exists()
    titles = re.findall(r"^#+ (.*)$", prose(file), re.M)
    return anchor in (re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles)


def test_every_link_resolves():
    assert [(page.name, link) for page in PAGES for link in links(page) if not resolves(*link)] == []
    assert not resolves(ROOT / "README.md", "no-such-heading")


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert {file for file, _ in links(index)} == set(PAGES[2:]) - {index}


def test_every_page_that_the_source_cites_exists():
    folders = ["charts", "clients", "cmake", "docker", "libs", "protos", "scripts", "services", "systemd",
               "tests"]
    cited = run("grep", "-rIhoE", r"\bdocs/[a-z/-]+\.md(#[a-z-]+)?", *folders, cwd=ROOT).split()
    assert [each for each in set(cited)
            if not resolves(ROOT / each.partition("#")[0], each.partition("#")[2])] == []


@pytest.mark.parametrize("program, page", [
    ("wilco-control", "operators/control.md"), ("wilco-relay", "operators/relays.md"),
    ("wilco-bot", "games/wilco-bot.md")])
def test_every_flag_is_documented(program, page):
    flags = set(re.findall(r"^ +(?:-\w,\s*)?(--[a-z-]+)", run(BIN / program, "--help"), re.M))
    documented = set(re.findall(r"`(--[a-z-]+)", (ROOT / "docs" / page).read_text()))
    assert len(flags) > 5 and flags - documented <= {"--help", "--version", "--check-config"}
