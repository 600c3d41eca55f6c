"""The five figures, and how Dovecote's compare with the better peer's."""

import asyncio
import sys
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

from benchmarks.gateway.trial import Contender, new_world, running

CHATS, TURNS = range(100, 110), 10
PACED_PAUSE = 1  # seconds: Telegram takes one message a second in a chat, so a quicker person would time the pacing


class Figure(NamedTuple):
    title: str
    target: float  # how many times better than the better peer
    more_is_better: bool = False


RATE = Figure("Turns a second", 40, more_is_better=True)
CPU = Figure("CPU a turn (ms)", 40)
DELAY = Figure("Median delay (ms)", 15)
START = Figure("Start to first reply (s)", 3)
MEMORY = Figure("Idle memory (MB)", 2)
FIGURES = (RATE, CPU, DELAY, START, MEMORY)
Results = Mapping[str, Mapping[Figure, float]]  # by contender


async def measure(contender: Contender, platform: str, defaults: bool) -> dict[Figure, float]:
    async with new_world(platform, defaults) as world, running(contender, world) as trial:
        await asyncio.sleep(2)
        memory = trial.memory_mb()
        alone = await trial.load(range(2, 3), 20, seconds=15, pause=PACED_PAUSE if defaults else 0.05)
        await trial.load(CHATS, 1)  # a chat's first turn may set things up
        busy = await trial.load(CHATS, TURNS)
        if unanswered := alone.unanswered + busy.unanswered:
            print(f"In the next run, {unanswered} messages got no answer in time.", file=sys.stderr)
        delay = 1000 * median(alone.delays)
        return {RATE: busy.rate, CPU: busy.cpu_ms, DELAY: delay, START: trial.start_seconds, MEMORY: memory}


async def compare(contenders: Mapping[str, Contender], platform: str, repeats: int, defaults: bool) -> Results:
    """Medians. The contenders take turns, so that a slow spell of the machine falls on all of them."""
    for contender in contenders.values():  # an uncounted start leaves bytecode compiled and files cached
        async with new_world(platform, defaults) as world, running(contender, world):
            pass
    runs: dict[str, list[dict[Figure, float]]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            runs[name].append(run := await measure(contender, platform, defaults))
            print(f"{name}:", *(short(run[figure]) for figure in FIGURES), file=sys.stderr)
    return {name: {figure: median(run[figure] for run in own) for figure in FIGURES} for name, own in runs.items()}


def lead(results: Results, figure: Figure) -> float:
    """How many times better the first contender is than the best of the others."""
    own, *others = (result[figure] for result in results.values())
    return own / max(others) if figure.more_is_better else min(others) / own


def table(results: Results) -> str:
    compared = len(results) > 1
    head = ["", *results, *(["Against the better peer", "Target"] if compared else [])]
    rows = [head, ["---"] * len(head)]
    for figure in FIGURES:
        rows.append([figure.title, *(short(result[figure]) for result in results.values())])
        if compared:
            times = lead(results, figure)
            rows[-1] += [f"{times:.1f}×", f"{figure.target:g}×" + ("" if times >= figure.target else ", missed")]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
