"""What the tutorial and the recipes have their reader type."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from gateway.catalog import check_config
from gateway.cli.main import new_parser
from gateway.config.loading import parse_config

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", [DOCS / "tutorial.md", *sorted(DOCS.glob("recipes/*.md"))], ids=lambda page: page.stem)
def test_its_config_loads_and_its_commands_parse(page, tmp_path):
    config = blocks(page, "toml")
    variables = {name: f"value-of-{name}".ljust(30, "0") for name in re.findall(r"\$\{(\w+)\}", config)}
    parse_config(tomllib.loads(config), tmp_path / "config.toml", variables, check_config)

    parser = new_parser()
    commands = re.findall(r"(?:^|\| )dovecote (.*)", blocks(page, "sh"), re.MULTILINE)
    assert commands
    for command in commands:
        parser.parse_args(shlex.split(command, comments=True))
