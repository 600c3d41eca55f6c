"""Very many turns, as fast as they go. Fails unless the gateway's memory has stopped rising by the last third."""

import argparse
import asyncio
import itertools
import random
import signal
import sys
from functools import partial
from statistics import median

from benchmarks.gateway.trial import Chats, Trial, dovecote, new_world, running
from tests.fakes import Reply, Request
from tests.fakes.model import echo

CHATS_AT_ONCE, SAMPLES, LINES = 50, 300, 25
REGULARS = range(2, 12)  # people who keep coming back, so that their histories grow and are summarised
# In 500,000 turns this is 13 bytes a turn, which is less than any Python object.
ALLOWED_RISE_MB = 2
CALLS = [("memory_store", {"key": "drink", "content": "Tea"}), ("memory_search", {"query": "tea"})]
ANSWER = "Some **words**, with a [link](https://example.org). "


def script(request: Request) -> Reply:
    """One turn in 25 calls two tools, and one in 100 is written slowly enough to be shown as a draft."""
    said = echo(request).text
    if said.endswith(("10", "35", "60", "85")) and request.may_call and len(request.results) < len(CALLS):
        return Reply(calls=[CALLS[len(request.results)]])
    return Reply(ANSWER + said, spread=0.6 if said.endswith("00") else 0)


async def sample_memory(trial: Trial, turns: int) -> list[float]:
    """Takes the turns, and returns the resident memory at even steps."""
    assert isinstance(trial.world.people, Chats)
    platform, chance = trial.world.people.platform, random.Random(1)
    numbers, newcomers, samples = iter(range(1, turns + 1)), itertools.count(100), []

    def note(number: int) -> None:
        samples.append(trial.memory_mb())
        if len(samples) % (SAMPLES // LINES) == 0:
            print(f"{number:9,} turns {samples[-1]:7.1f} MB {trial.cpu_seconds():6.0f} s of CPU", flush=True)
        for record in (platform.posts, platform.calls, platform.previews):  # or the simulator would grow instead
            del record[:-1000]

    async def talk() -> None:
        person = next(newcomers)
        for number in numbers:
            await trial.turn(person)
            if number % (turns // SAMPLES) == 0:
                note(number)
            if chance.random() < 0.25:
                person = chance.choice(REGULARS) if chance.random() < 0.02 else next(newcomers)

    await asyncio.gather(*(talk() for _ in range(CHATS_AT_ONCE)))
    return samples


async def run(turns: int) -> list[str]:
    """Returns what went wrong. A turn that gets no answer raises."""
    # The embedding model has a process of its own, whose coming and going would hide a slow rise.
    without_model = partial(dovecote, memory={"embeddings": "none"})
    async with new_world("telegram") as world, running(without_model, world) as trial:
        world.model.script = script
        samples = await sample_memory(trial, turns)
        faults = ["the gateway's log has a traceback"] * ("Traceback" in (world.home / "output.txt").read_text())
    third = len(samples) // 3
    middle, last = median(samples[third:-third]), median(samples[-third:])
    print(f"{middle:.1f} MB in the middle third, {last:.1f} MB in the last, and at most {max(samples):.1f} MB")
    if last - middle > ALLOWED_RISE_MB:
        faults.append(f"memory rose by {last - middle:.1f} MB, and {ALLOWED_RISE_MB} is allowed")
    return faults + world.model.refused[:10]


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.memory", description=__doc__)
    parser.add_argument("--turns", type=int, default=500_000)
    if not 3000 <= (turns := parser.parse_args().turns) <= 900_000:  # a turn's marker has six digits
        parser.error("--turns must be between 3,000 and 900,000")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the gateway is ended too
    faults = asyncio.run(run(turns))
    print(*faults, "FAILED" if faults else "passed", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
