from importlib.metadata import version

import pytest

from tests.driving import command


@pytest.mark.parametrize("group", [(), ("db",), ("models",), ("places",), ("cookies",)])
def test_no_commands_summary_is_cut_short(group, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = command(*group, "--help").stdout.partition("Commands:")[2].strip().splitlines()
    assert summaries
    assert [line for line in summaries if line.endswith("...")] == []


def test_the_version_is_the_installed_release():
    assert command("--version").stdout == f"physalia-etl {version('physalia-etl')}\n"
