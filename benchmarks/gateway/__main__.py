"""Measures a real `dovecote run` process from outside, with a simulated platform and an instant model."""

import argparse
import asyncio
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.gateway import figures, peers, scale
from benchmarks.gateway.launcher import is_offline
from benchmarks.gateway.trial import PLATFORMS, dovecote


def count(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.gateway", description=__doc__)
    parser.add_argument("--platform", choices=[*PLATFORMS, "webhook"], default="telegram")
    parser.add_argument("--repeats", type=count, default=3, help="each figure is the median of this many runs")
    parser.add_argument("--defaults", action="store_true", help="leave each gateway's own waits and limits on")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the comparison with --peers, as .png or .svg")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--peers", nargs="+", choices=peers.PEERS, default=[], help="compare with these; needs Linux")
    kind.add_argument("--burst", type=count, metavar="CHATS", help="this many chats write at once")
    kind.add_argument("--stored", type=count, metavar="MESSAGES", help="a database this full, against 1,000")
    kind.add_argument("--conversation", type=count, metavar="MESSAGES", help="a conversation this long, against 100")
    asked = parser.parse_args()
    if asked.peers and asked.platform != "telegram":
        parser.error("the peers are set up for Telegram only")
    if asked.chart and not asked.peers:
        parser.error("--chart needs --peers")
    if asked.platform == "webhook" and (asked.burst or asked.stored or asked.conversation):
        parser.error("--burst, --stored and --conversation need a chat platform")
    if asked.defaults and (asked.burst or asked.stored or asked.conversation):
        parser.error("with --defaults, --burst, --stored and --conversation would only time the pacing")
    return asked


async def run(asked: argparse.Namespace) -> bool:
    if asked.burst:
        return await scale.burst(asked.platform, asked.burst)
    if asked.stored:
        await scale.stored(asked.platform, asked.stored, asked.repeats)
    elif asked.conversation:
        await scale.conversation(asked.platform, asked.conversation, asked.repeats)
    else:
        contenders = {"Dovecote": dovecote} | {name: peers.PEERS[name] for name in asked.peers}
        results = await figures.compare(contenders, asked.platform, asked.repeats, asked.defaults)
        print(figures.table(results))
        if asked.chart:
            from benchmarks.gateway.chart import draw

            draw(results, asked.chart)
    return True


def main() -> int:
    asked = parse()
    for name in asked.peers:
        peers.install(name)
    if asked.peers and not is_offline():
        peers.rerun_offline(sys.argv[1:])
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # the simulators hold a socket for each running turn
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the gateway is ended too
    return not asyncio.run(run(asked))


if __name__ == "__main__":
    sys.exit(main())
