"""What the tests of `restyle compare` share."""

import json

from typer.testing import CliRunner

from restyle.cli import app
from restyle.cli.options import spread


def compare(*arguments):
    done = CliRunner().invoke(app, spread(["compare", *map(str, arguments)]), catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return (json.loads(done.stdout) if "--json" in arguments else done.stdout), done.stderr


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path
