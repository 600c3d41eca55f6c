"""Other gateways, as they ship or set up to do their best. Their defaults call out, so nothing may leave."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

import platformdirs

from benchmarks.gateway import launcher
from benchmarks.gateway.trial import Chats, Program, World
from tests.fakes.telegram import TOKEN

FOLDER = platformdirs.user_cache_path("dovecote-peers")
INSIDE = "BENCHMARK_IN_NAMESPACE"
PACKAGES = {
    "nanobot": ["nanobot-ai==0.3.5", "python-telegram-bot[socks,webhooks]", "python-socks[asyncio]<3"],
    "hermes": ["hermes-agent[messaging]==0.19.0"],
}


def install(name: str) -> None:
    """Into an environment of its own, on the Python that Dovecote runs on."""
    done, wanted = FOLDER / name / "installed.txt", "\n".join([sys.version, *PACKAGES[name]])
    if not (done.exists() and done.read_text() == wanted):
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["uv", "venv", "--allow-existing", "--python", sys.executable, name], cwd=FOLDER, check=True)
        adding = ["uv", "pip", "install", "--compile-bytecode", "--python", str(FOLDER / name), *PACKAGES[name]]
        subprocess.run(adding, cwd=FOLDER, check=True)
        done.write_text(wanted)


def rerun_offline(arguments: list[str]) -> NoReturn:
    """Become the same command in a new network namespace, whose sole interface is loopback."""
    if os.environ.get(INSIDE):
        sys.exit("A new network namespace has more than loopback on this machine, so the peers cannot run here.")
    os.environ[INSIDE] = "1"
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, "-m", "benchmarks.gateway"]
    os.execvp("unshare", ["unshare", "--net", "--map-root-user", *inside, *arguments])


def nanobot(world: World) -> Program:
    telegram = {"enabled": True, "token": TOKEN, "allowFrom": ["*"]}
    environment = {"BOT_API": _bot_api(world)}
    if not world.defaults:
        telegram |= {"streaming": False, "connectionPoolSize": 512}
        environment |= {"LIFT_LIMITS": "1"}
    config = {
        "providers": {"custom": {"apiBase": f"{world.model.url}/v1", "apiKey": "unused"}},
        "agents": {"defaults": {"provider": "custom", "model": "scripted"}},
        "channels": {"telegram": telegram},
    }
    _write(world.home / ".nanobot/config.json", config)
    return Program(_command("nanobot"), environment)


def hermes(world: World) -> Program:
    model = {"provider": "custom", "base_url": f"{world.model.url}/v1", "api_key": "unused", "default": "scripted"}
    config: dict[str, Any] = {
        "model": model | {"context_length": 200_000},
        "platforms": {"telegram": {"enabled": True, "extra": {"base_url": _bot_api(world)}}},
        # These would download, which cannot work here.
        "model_catalog": {"enabled": False},
        "security": {"allow_lazy_installs": False, "tirith_enabled": False},
    }
    environment = {
        "GATEWAY_ALLOW_ALL_USERS": "true",
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "TELEGRAM_HOME_CHANNEL": "1",
        "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": "1",
    }
    if not world.defaults:
        config |= {"auxiliary": {"title_generation": {"enabled": False}}}  # a title is a second model call
        environment |= {"HERMES_TELEGRAM_TEXT_BATCH_DELAY_SECONDS": "0.08", "LIFT_LIMITS": "1"}
    _write(world.home / ".hermes/config.yaml", config)
    return Program(_command("hermes"), environment)


PEERS = {"nanobot": nanobot, "hermes": hermes}


def _command(name: str) -> list[str]:
    return [str(FOLDER / name / "bin/python"), "-I", launcher.__file__, name]


def _bot_api(world: World) -> str:
    assert isinstance(world.people, Chats)
    return f"{world.people.platform.url}/bot"


def _write(file: Path, config: dict[str, Any]) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(config))  # JSON is YAML too
