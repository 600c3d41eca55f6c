"""Finds the subcommand, and turns a user's mistake into one message."""

import argparse
import asyncio
import gc
import inspect
import os
import sys
from importlib import import_module
from importlib.metadata import version

from messages.problems import Problem
from messages.secrets import redact

# Only the module of the command that was typed is imported.
MODULES = {
    "run": "run",
    "init": "init",
    "doctor": "doctor",
    "chat": "chat",
    "login": "login",
    "hook": "hook",
    "send": "send",
    "tools": "tools",
    "pair": "pair",
    "outbox": "outbox",
    "backup": "data",
    "restore": "data",
    "forget": "data",
    "mcp": "mcp",
    "node": "node",
}


def main() -> None:
    gc.disable()  # imports make many objects and little garbage: this saves a sixth of a start
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    parser = argparse.ArgumentParser("dovecote", description="An AI agent in Telegram, Slack, Discord and webhooks.")
    parser.add_argument("--version", action="version", version=version("dovecote"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    words = sys.argv[1:]
    if not words or words[0] == "help":
        words = [*words[1:], "--help"]
    if words[0].startswith("--config"):
        parser.error("--config goes after the command, as in: dovecote run --config FILE")
    typed = MODULES.get(words[0])
    for module in [typed] if typed else dict.fromkeys(MODULES.values()):
        import_module(f"gateway.cli.{module}").add_commands(commands)
    arguments = parser.parse_args(words)
    if typed != "run":  # which has more to import
        gc.enable()
    try:
        done = arguments.handler(arguments)
        status = asyncio.run(done) if inspect.iscoroutine(done) else done
        print(end="", flush=True)
        sys.exit(status)
    except Problem as problem:
        sys.exit(redact(str(problem)))
    except BrokenPipeError:  # a reader such as `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
