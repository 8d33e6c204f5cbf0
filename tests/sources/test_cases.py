"""Feeds as outlets really serve them, polled twice by the real command."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from monitor.text.garbled import is_garbled
from tests.support.world import Install, open_world

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
CAUSES = {
    "html-page.xml": "web page",
    "unclosed-section.xml": "not closed",
    "question-marks.xml": "garbled",
}


def outlet_of(name):
    """The cases share titles, which would merge within one outlet. One case needs the real name."""
    return "الرياض" if name == "title-outlet-suffix.xml" else name


@pytest.fixture(scope="module")
def polled(tmp_path_factory):
    """The exported headlines, and why each feed failed or has unread entries."""
    folder = tmp_path_factory.mktemp("cases")
    with open_world() as world, pytest.MonkeyPatch.context() as environment:
        environment.setenv("no_proxy", "127.0.0.1")
        install = Install(folder, world, f"sqlite:///{folder / 'monitor.db'}")
        feeds = "".join(
            f'[[feeds]]\noutlet = "{outlet_of(name)}"\nurl = "{world.url}/{name}"\n'
            for name in EXPECTED
        )
        install.configure(f'timezone = "Asia/Riyadh"\n{feeds}', feeds="")
        # The second body differs, so that it is read and not just recognised.
        for ending in (b"", b"\n"):
            for name in EXPECTED:
                world.feeds[f"/{name}"] = (CASES / name).read_bytes() + ending
            install.run("run", "--once")
        assert all(len(world.requests_to(f"/{name}")) == 2 for name in EXPECTED)
    rows = [json.loads(line) for line in install.run("export").stdout.splitlines()]
    causes = install.query("SELECT address || ' ' || coalesce(error, unread_cause, '') FROM feeds")
    return rows, dict(line.removeprefix(f"{world.url}/").split(" ", 1) for line in causes)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_stores_what_it_should(polled, name):
    rows, causes = polled
    expected, stored = EXPECTED[name], [row for row in rows if row["outlet"] == outlet_of(name)]
    titles = [row["title"] for row in stored]
    wanted = expected.get("titles", expected.get("subset"))
    if "titles" in expected:
        assert sorted(titles) == sorted(wanted)
    assert set(titles) >= set(wanted) and len(set(titles)) == len(titles)
    assert not any(map(is_garbled, titles))
    if "published" in expected:
        published = stored[titles.index(wanted[0])]["published"]
        assert datetime.fromisoformat(published) == datetime.fromisoformat(expected["published"])
    if "url" in expected:
        assert stored[titles.index(wanted[0])]["url"] == expected["url"]
    assert CAUSES[name] in causes[name] if name in CAUSES else not causes[name]
