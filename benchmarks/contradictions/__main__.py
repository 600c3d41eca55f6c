"""Store pairs of facts with a real model, and count those that give way: python -m benchmarks.contradictions CONFIG

Only the `[provider]` and `[memory]` tables of CONFIG are used.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from agent.memory.facts import find, is_standing
from agent.memory.tools import Store, memory_store
from agent.runtime import Runtime
from agent.services import Services
from agent.settings import Settings
from agent.turn import Caller, Turn
from agent.words import fact_key
from messages.address import Address
from storage.database import Database
from storage.engines import open_engine
from storage.files import FileStore, Folder

PAIRS = tomllib.loads(Path(__file__).with_name("pairs.toml").read_text())


async def gives_way(runtime: Runtime, number: int, older: str, newer: str, *, same_key: bool) -> bool:
    """Whether the older fact leaves the prompt, for a person who has no other."""
    chat = Address("telegram", str(number))
    turn = Turn(runtime.services, Caller(str(chat), "member"), chat, str(chat), str(chat))
    turn = replace(turn, model=await runtime.models.get())
    (key, content), (new_key, news) = older.split(": ", 1), newer.split(": ", 1)
    for store in (Store(key=key, content=content), Store(key=key if same_key else new_key, content=news)):
        await runtime.tools[memory_store.name].run(store, turn)
    left = await runtime.services.db.read(find, turn, fact_key(key))
    return not (left and is_standing(left) and content in left.content)


async def measure(runtime: Runtime, pairs: dict[str, list[list[str]]], *, same_key: bool) -> None:
    await runtime.embedder.embed(["Load the model"])
    number = 0
    for label, group in pairs.items():
        outcomes, seconds = [], []
        for older, newer in group:
            number, started = number + 1, time.monotonic()
            outcomes.append(gone := await gives_way(runtime, number, older, newer, same_key=same_key))
            seconds.append(time.monotonic() - started)
            if gone != (label == "replaced"):
                print(f"  {'wrongly replaced' if gone else 'missed'}: {older} | {newer}", flush=True)
        median = statistics.median(seconds)
        print(f"To be {label}: {sum(outcomes)} of {len(group)} gave way, in a median of {median:.1f} s", flush=True)


async def main(tables: dict[str, Any], pairs: dict[str, list[list[str]]], *, same_key: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Database(open_engine(Path(folder)))
        settings = Settings.model_validate(tables | {"data_dir": folder})
        no_channels: Any = SimpleNamespace(capabilities={})
        services = Services(settings, db, FileStore(db, Folder(Path(folder, "files")), 500), no_channels)
        runtime = Runtime(services, {memory_store.name: memory_store}, None, {})  # type: ignore[arg-type]
        try:
            await measure(runtime, pairs, same_key=same_key)
        finally:
            await runtime.close()
            await db.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--pairs", choices=PAIRS, default="held_out")
    parser.add_argument("--same-key", action="store_true", help="store the newer fact under the older one's key")
    options = parser.parse_args()
    config = tomllib.loads(options.config.read_text())
    used = {name: config[name] for name in ("provider", "memory") if name in config}
    asyncio.run(main(used, PAIRS[options.pairs], same_key=options.same_key))
