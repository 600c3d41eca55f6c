"""`dovecote init`."""

import argparse
import asyncio
import re
import shlex
import sys
import tomllib
from typing import Any

from rich.console import Console

from agent.models.settings import KINDS
from channels.catalog import manifests
from channels.settings import ChatSettings
from gateway.cli import service
from gateway.cli.setup import platforms
from gateway.cli.setup.character import set_up_character
from gateway.cli.setup.draft import Draft, ask_hidden, choose_some, confirm
from gateway.cli.setup.findings import show
from gateway.cli.setup.machine import check_owners
from gateway.cli.setup.model import set_up_model
from gateway.cli.setup.owner import await_owner
from gateway.config.checks import require_known
from gateway.config.hook_setup import introduce, new_secret
from gateway.config.loading import config_path
from gateway.config.settings import Config
from gateway.core.commandline import Commands, command
from gateway.core.logs import set_up_logging
from messages.network import use_proxy
from messages.problems import Problem
from messages.secrets import redact

SECRET_KEY = re.compile("(token|secret|api_key|user_key|password)$")


def add_commands(commands: Commands) -> None:
    add = command(commands, "init", init).add_argument
    kinds = f"{', '.join(KINDS)}; default: the config's, else that of the first key variable that is set"
    platforms = f"{', '.join(sorted(manifests()))}; repeatable; default: each that has a table or a token variable"
    any_key = "any other key; the value is TOML, or else text; give a secret as '${NAME}'"
    add("--provider", default="", type=str.lower, choices=KINDS, metavar="KIND", help=kinds)
    add("--base-url", default="", metavar="URL", help="a Chat Completions server; its key is $MODEL_API_KEY")
    add("--model", default="", metavar="NAME", help="default: the provider's usual one")
    add("--platform", action="append", type=str.lower, metavar="NAME", help=platforms)
    add("--owner", action="append", default=[], metavar="PERSON", help="an owner, as PLATFORM:ID; repeatable")
    add("--name", default="", help="the bot's name, for an app's manifest and for a system prompt that is not your own")
    add("--service", action="store_true", help="also install and start it as a service")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help=any_key)
    add("--yes", "-y", action="store_true", help="ask nothing, and take tokens from the usual variables")
    add("--wait-for-owner", action="store_true", help="with --yes: print a code, and wait until it is sent to the bot")
    add("--no-check", action="store_true", help="contact no model or platform, except for --wait-for-owner")


def init(arguments: argparse.Namespace) -> int:
    """Set up a model, the bot, its platforms and an owner. What is already set up is kept."""
    set_up_logging("error")
    prompts = not arguments.yes and sys.stdin.isatty()
    draft = Draft(config_path(arguments.config), prompts=prompts, checks=not arguments.no_check)
    use_proxy()
    print(f"Setting up {draft.path}. Nothing is written before the end.")
    try:
        hooks = _make_hook_secrets(draft)
        _fill_in(draft, arguments)
    except (KeyboardInterrupt, EOFError):
        print("\nStopped. The config was not changed.")
        return 130
    config = draft.save()
    for name in hooks:
        _heading(f"Webhook {name}")
        introduce(config, name)
    _heading("Saved")
    show(check_owners(config))
    print(f"The config is {draft.path}{', and its secrets are in .env beside it' * draft.env_path.exists()}.")
    flag = f" --config {shlex.quote(str(draft.path))}" if arguments.config else ""
    if arguments.service or (prompts and service.can_offer() and _wants_service()):
        service.install_service(config)
    else:
        print(f"Start the bot with: dovecote run{flag}")
    return 0


def _wants_service() -> bool:
    try:
        return confirm("Run it as a service, which starts now and after each reboot?", "no")
    except EOFError:
        return False


def _fill_in(draft: Draft, arguments: argparse.Namespace) -> None:
    for pair in arguments.set:
        draft.set(*_setting(pair))
    for person in arguments.owner:
        _add_owner(draft, person)
        draft.part("security.owners")
    try:
        draft.checked()
    except Problem as problem:
        if "is not a key" in str(problem):  # no answer can fix this, so fail before asking anything
            raise
    menu = platforms.menu(draft)
    require_known("--platform", arguments.platform or (), menu, "a platform")
    _heading("Model")
    set_up_model(draft, arguments.provider, arguments.base_url, arguments.model)
    bot_name = set_up_character(draft, arguments.name.strip())
    chosen = arguments.platform or platforms.present(draft)
    if draft.prompts and not arguments.platform:
        _heading("Platforms")
        options = menu | {"none": "Nothing new: the terminal and the browser always work"}
        chosen = choose_some("Which ones?", options, chosen or ["none"], most=len(options))
    for name in filter(menu.__contains__, dict.fromkeys(chosen)):
        _heading(platforms.title(draft, name))
        platforms.set_up_platform(draft, name, bot_name)
    _ask_for_the_rest(draft)
    config = draft.checked()
    if wrong := [one for one in check_owners(config) if not one.ok]:
        raise Problem(f"{wrong[0].detail} Nothing was changed.")
    if arguments.wait_for_owner or (draft.prompts and draft.checks):
        for name, settings in config.channels.items():
            owned = any(owner.startswith(f"{name}:") for owner in config.security.owners)
            if name in chosen and isinstance(settings, ChatSettings) and not owned:
                _heading(f"Your {platforms.title(draft, name)} account")
                _find_owner(draft, settings)


def _make_hook_secrets(draft: Draft) -> list[str]:
    """Make a secret for each hook whose secret variable is unset, as in an example config. Returns their names."""
    tables, made = draft.get("channels.webhook"), []
    for name in tables if isinstance(tables, dict) else ():
        for variable in draft.unset(f"channels.webhook.{name}.secret")[:1]:
            draft.set_variable(variable, new_secret())
            made.append(name)
    return made


def _ask_for_the_rest(draft: Draft) -> None:
    """Ask for the variables that are still unset, since a config that reads one cannot be saved."""
    for table in (*manifests(), *Config.model_fields) if draft.prompts else ():
        for variable in dict.fromkeys(draft.unset(table)):
            draft.set_variable(variable, ask_hidden(f"The config also reads {variable}. Its value"))


def _find_owner(draft: Draft, settings: ChatSettings) -> None:
    name = settings.channel_name
    try:
        if settings.receives_over_http:
            raise Problem("This bot receives over HTTP, which only a running gateway serves.")
        if person := asyncio.run(await_owner(draft.checked(), name, draft.prompts)):
            _add_owner(draft, person)
    except Problem as problem:
        print(f"{redact(str(problem))}\nYou can name an owner later: dovecote init --owner {name}:YOUR_ID")


def _add_owner(draft: Draft, person: str) -> None:
    owners = draft.get("security.owners") or []
    if not isinstance(owners, list):
        raise Problem(f'{draft.path}: security.owners must be a list, such as ["PLATFORM:ID"].')
    if person not in owners:
        draft.set("security.owners", [*owners, person])


def _setting(pair: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in pair.partition("="))
    if not (key and equals):
        raise Problem("--set takes KEY=VALUE, as in --set agent.timezone=Europe/Istanbul.")
    if (SECRET_KEY.search(key) or re.search(r"://[^/]*:[^/]*@", text)) and "${" not in text:
        raise Problem(f"{key} is a secret. Put it in .env as NAME=…, and give --set '{key}=${{NAME}}'.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text


def _heading(text: str) -> None:
    Console().print(f"\n{text}", style="bold", highlight=False)
