"""`dovecote service`: runs the gateway as the user's own service, under systemd or launchd."""

import argparse
import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from gateway.catalog import load_config
from gateway.config.loading import config_path, dotenv_values
from gateway.config.settings import Config
from gateway.config.variables import only_inherited
from gateway.core.commandline import Commands, command, command_group
from messages.problems import Problem

STOP_SECONDS = 30  # running turns get 20
# A service inherits nothing from the shell. These decide where its programs and folders are, and none is a secret.
PASSED_ON = (
    "PATH", "TZ", "DOVECOTE_DATA_DIR", "DOVECOTE_WORKSPACE", "DOVECOTE_HOST", "OLLAMA_BASE_URL",
    "XDG_DATA_HOME", "XDG_CACHE_HOME", "HOME",
)  # fmt: skip
NO_USER_MANAGER = (
    "No systemd answers for this user. After su or sudo, log in as the user instead and try again. "
    "Where systemd does not run, as in a container, have another supervisor start: dovecote run"
)
UNIT = """\
# Written by `dovecote service install`, which replaces it each time.
[Unit]
Description=Dovecote, an AI agent in your chats

[Service]
Type=exec
ExecStart={program} run
ExecReload=/bin/kill -HUP $MAINPID
{environment}
Restart=always
RestartSec=5
# Only the gateway gets SIGTERM, so that a running turn keeps its child processes.
KillMode=mixed
TimeoutStopSec={stop_seconds}
UMask=0077

[Install]
WantedBy=default.target
"""


class Systemd:
    tool = "systemctl"

    @property
    def file(self) -> Path:
        return platformdirs.user_config_path("systemd") / "user" / "dovecote.service"

    def is_running(self) -> bool:
        """A container or WSL may have systemd's programs and no systemd."""
        return _succeeds(self.tool, "--user", "show-environment")

    def definition(self, program: str, environment: Mapping[str, str]) -> str:
        lines = "\n".join(f"Environment={self._quoted(f'{name}={value}')}" for name, value in environment.items())
        return UNIT.format(program=self._quoted(program), environment=lines, stop_seconds=STOP_SECONDS)

    def start(self) -> None:
        try:
            _run("loginctl", "enable-linger", str(os.getuid()))
        except Problem as problem:
            print(f"{problem}\nUntil that works, perhaps with sudo, the gateway runs only while you are logged in.")
        for words in (["daemon-reload"], ["enable", self.file.name], ["restart", self.file.name]):
            _run(self.tool, "--user", *words)

    def stop(self) -> None:
        _run(self.tool, "--user", "disable", "--now", self.file.name)

    def _quoted(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("%", "%%")  # systemd reads the same escapes


class Launchd:
    tool = "launchctl"

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / "dovecote.plist"

    def is_running(self) -> bool:
        return bool(shutil.which(self.tool))  # macOS cannot run without launchd

    def definition(self, program: str, environment: Mapping[str, str]) -> str:
        job = {"Label": self.file.stem, "ProgramArguments": [program, "run"], "EnvironmentVariables": dict(environment)}
        rules = {"RunAtLoad": True, "KeepAlive": True, "ExitTimeOut": STOP_SECONDS, "Umask": 0o077}
        return plistlib.dumps({**job, **rules, "WorkingDirectory": str(Path.home())}).decode()

    def start(self) -> None:
        self.stop()
        _run(self.tool, "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def stop(self) -> None:
        if self._loaded():
            _run(self.tool, "bootout", self._target())
            deadline = time.monotonic() + STOP_SECONDS + 5
            while self._loaded() and time.monotonic() < deadline:  # bootout may return before the job has ended
                time.sleep(0.5)

    def _target(self) -> str:
        return f"gui/{os.getuid()}/{self.file.stem}"

    def _loaded(self) -> bool:
        return _succeeds(self.tool, "print", self._target())


MANAGERS: dict[str, Systemd | Launchd] = {"systemd": Systemd(), "launchd": Launchd()}
USUAL = "launchd" if sys.platform == "darwin" else "systemd"


def add_commands(commands: Commands) -> None:
    actions = command_group(commands, "service", "Run the gateway in the background, and again after a reboot.")
    add = command(actions, "install", install).add_argument
    add("--print", nargs="?", const=USUAL, choices=MANAGERS, help="only print the unit or the property list")
    command(actions, "uninstall", uninstall)


def install(arguments: argparse.Namespace) -> None:
    """Install and start a service for this user. Run it again after an upgrade, to restart it."""
    config = load_config(arguments.config)
    if arguments.print:
        print(_definition(MANAGERS[arguments.print], config), end="")
    else:
        install_service(config)


def uninstall(_: argparse.Namespace) -> None:
    """Stop the service and remove it. The config and the data stay."""
    if not (manager := MANAGERS[USUAL]).file.exists():
        raise Problem(f"No service is installed: there is no {manager.file}.")
    manager.stop()
    manager.file.unlink()
    print("The service is stopped and removed.")


def can_offer() -> bool:
    """Whether this user has no service yet, and a running service manager."""
    return not (manager := MANAGERS[USUAL]).file.exists() and manager.is_running()


def install_service(config: Config) -> None:
    manager = MANAGERS[USUAL]
    if not shutil.which(manager.tool):
        raise Problem("This machine has neither systemd nor launchd. Have its own service manager start: dovecote run")
    if not manager.is_running():
        raise Problem(NO_USER_MANAGER)
    if names := [name for name in only_inherited(config) if name not in PASSED_ON]:
        env = config_path(config.config_file).with_name(".env")
        raise Problem(f"A service would lack {', '.join(names)}, which only this shell sets. Add each to {env} first.")
    try:
        manager.file.parent.mkdir(parents=True, exist_ok=True)
        manager.file.write_text(_definition(manager, config), "utf-8")
    except OSError as error:
        raise Problem(f"{manager.file} cannot be written: {error.strerror}.") from None
    print(f"Wrote {manager.file}.")
    manager.start()
    print("The service is starting. See how it does with: dovecote status")


def _definition(manager: Systemd | Launchd, config: Config) -> str:
    if not (program := shutil.which("dovecote", path=Path(sys.executable).parent) or shutil.which("dovecote")):
        raise Problem("The dovecote command is not on PATH. In Dovecote's folder, run: uv tool install '.[all]'")
    stored = dotenv_values((path := config_path(config.config_file)).with_name(".env"))
    # The service reads `.env` itself, and a copy here would override every later edit of it.
    environment = {name: value for name in PASSED_ON if (value := os.environ.get(name)) and value != stored.get(name)}
    environment["DOVECOTE_CONFIG"] = str(path)
    return manager.definition(str(Path(program).absolute()), environment)


def _succeeds(*words: str) -> bool:
    try:
        _run(*words)
    except Problem:
        return False
    return True


def _run(*words: str) -> None:
    try:
        subprocess.run(words, capture_output=True, text=True, timeout=2 * STOP_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        said = error.stderr.strip() if isinstance(error, subprocess.CalledProcessError) else ""
        raise Problem(f"`{shlex.join(words)}` failed: {said or error}") from None
