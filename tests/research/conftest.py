import json

import pytest
from typer.testing import CliRunner

from monitor.cli import app


@pytest.fixture
def run():
    """Run a command, and give what it printed. A user's mistake is raised."""

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def tables(run):
    """Run a research command, and give the rows of its tables by title."""

    def tables(*arguments):
        printed = json.loads(run(*arguments, "--format", "json"))
        return {table["title"]: table["rows"] for table in printed}

    return tables
