"""The metrics' names and meanings, as a collector for prometheus-client."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import HistogramMetricFamily as Histogram
from prometheus_client.utils import floatToGoString

from gateway.http.turn_counter import BUCKETS, Durations

Readings = dict[str, Mapping[tuple[str, ...], float]]
"""For each metric, its values by their labels."""
_METRICS: dict[str, tuple[type[Counter | Gauge], str, tuple[str, ...]]] = {
    "turns_total": (Counter, "Turns that ended.", ("kind", "outcome")),
    "tool_calls_total": (Counter, "Tool calls, by what the gate decided.", ("tool", "decision")),
    "channel_state": (Gauge, "1 for the state that a channel is in.", ("channel", "state")),
    "tasks": (Gauge, "Asyncio tasks. Their number follows the load.", ()),
    "ready": (Gauge, "1 while /readyz answers 200.", ()),
    "tokens_total": (Counter, "Tokens used. Cached ones are part of the input.", ("provider", "model", "kind")),
    "inbox_waiting": (Gauge, "Turns that wait or run.", ()),
    "outbox_messages": (Gauge, "Messages that are not delivered.", ("state",)),
}


@dataclass
class Scrape:
    readings: Readings
    durations: Mapping[str, Durations]

    def page(self) -> bytes:
        """Blocks, since the process's figures are read from files."""
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        yield from PROCESS_COLLECTOR.collect()
        for name, values in self.readings.items():
            kind, about, labels = _METRICS[name]
            metric = kind(f"dovecote_{name}", about, labels=labels)
            for key, value in values.items():
                metric.add_metric(key, value)
            yield metric
        seconds = Histogram("dovecote_turn_seconds", "How long turns ran.", labels=["kind"])
        for kind_of_turn, durations in self.durations.items():
            buckets = zip(map(floatToGoString, BUCKETS), accumulate(durations.in_bucket), strict=True)
            seconds.add_metric([kind_of_turn], list(buckets), durations.seconds)
        yield seconds
