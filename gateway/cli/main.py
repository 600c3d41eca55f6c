"""Finds the subcommand, and turns a user's mistake into one message."""

import argparse
import asyncio
import gc
import inspect
import os
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING

from messages.problems import Problem

if TYPE_CHECKING:
    from gateway.core.commandline import Commands

# Only the module of the command that was typed is imported.
MODULES = {
    "run": "run",
    "init": "init",
    "doctor": "doctor",
    "status": "status",
    "reload": "status",
    "logs": "logs",
    "service": "service",
    "chat": "chat",
    "login": "login",
    "send": "send",
    "tools": "tools",
    "pair": "pair",
    "outbox": "outbox",
    "backup": "data",
    "restore": "data",
    "forget": "data",
    "mcp": "mcp",
    "skill": "skill",
    "import": "importing.command",
}
READS_CERTIFICATES = "aiohttp.connector"


def main() -> None:
    gc.disable()  # imports make many objects and little garbage, so this saves a sixth of start-up
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # finding plug-ins reads every installed package
    os.environ.setdefault("FROZENLIST_NO_EXTENSIONS", "1")  # its extension loads 1 MB of C++, for aiohttp's few signals
    words = sys.argv[1:]
    if not words or words[0] == "help":
        words = [*words[1:], "--help"]
    parser = new_parser(words[0])
    if words[0].startswith("--config"):
        parser.error("--config goes after the command, as in: dovecote run --config FILE")
    arguments = parser.parse_args(words)
    if words[0] != "run":  # `run` has more to import, and enables it later
        gc.enable()
    try:
        done = arguments.handler(arguments)
        status = asyncio.run(done) if inspect.iscoroutine(done) else done
        print(end="", flush=True)
        sys.exit(status)
    except Problem as problem:
        from messages.secrets import redact

        sys.exit(redact(str(problem)))
    except BrokenPipeError:  # a reader such as `head` has closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def new_parser(typed: str = "") -> argparse.ArgumentParser:
    """A parser for the command that was typed, or for all of them if that word is no command."""
    parser = argparse.ArgumentParser("dovecote", description="An AI agent in your chats and webhooks.")
    if typed not in MODULES:  # it goes before any command, and looking it up takes milliseconds
        parser.add_argument("--version", action="version", version=version("dovecote"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if not typed.startswith(("--version", "--config")):
        _add_commands(parser, commands, typed)
    return parser


def _import_libraries() -> None:
    """Importing aiohttp reads the system's certificates twice, which another core can do meanwhile."""
    with ThreadPoolExecutor(1) as other_core:
        importing = other_core.submit(import_module, "aiohttp")
        # Until aiohttp gets that far, two threads would only pass the GIL back and forth.
        while READS_CERTIFICATES not in sys.modules and not importing.done():
            wait([importing], timeout=0.002)
        for library in ("sqlalchemy.dialects.sqlite", "pydantic.main", "pydantic.fields", "filelock"):
            import_module(library)


def _add_commands(parser: argparse.ArgumentParser, commands: "Commands", typed: str) -> None:
    _import_libraries()
    from gateway.catalog import FEATURES, check_config  # imported here, while the garbage collector is paused

    modules = {name: f"gateway.cli.{module}" for name, module in MODULES.items()}
    modules |= {name: module for feature in FEATURES for name, module in feature.cli.items()}
    for module in [modules[typed]] if typed in modules else dict.fromkeys(modules.values()):
        import_module(module).add_commands(commands)
    parser.set_defaults(check_config=check_config)
