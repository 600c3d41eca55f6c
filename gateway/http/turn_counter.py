"""Counts turns as they end. They are plain numbers, so that a gateway nobody scrapes never loads prometheus-client."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any

BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, inf)  # the upper bound of each, in seconds


@dataclass(slots=True)
class Durations:
    in_bucket: list[int] = field(default_factory=lambda: [0] * len(BUCKETS))
    seconds: float = 0


class TurnCounter:
    def __init__(self) -> None:
        self.outcomes: Counter[tuple[str, ...]] = Counter()  # by kind and outcome
        self.durations: defaultdict[str, Durations] = defaultdict(Durations)  # by kind

    def count(self, turn: Mapping[str, Any]) -> None:
        self.outcomes[turn["kind"], turn["outcome"]] += 1
        durations = self.durations[turn["kind"]]
        durations.in_bucket[bisect_left(BUCKETS, turn["seconds"])] += 1
        durations.seconds += turn["seconds"]
