import json
import sys

from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import Histogram
from prometheus_client.parser import text_string_to_metric_families

from gateway.http.metrics_page import Scrape
from gateway.http.turn_counter import BUCKETS, TurnCounter
from storage import audit
from tests.fakes import until
from tests.fakes.model import Reply


async def scrape(bot):
    status, text = await bot.http("GET", "/metrics")
    assert status == 200
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {" ".join([one.name.removeprefix("dovecote_"), *one.labels.values()]): one.value for one in samples}


async def test_a_scrape_counts_turns_calls_tokens_and_states(start, use, model, telegram):
    bot = await start(telegram)
    await use(telegram, ("file_read", {"path": "."}), ("made_up", {}))
    model.script = lambda _: Reply(status=401)
    await bot.http("POST", "/api/messages", json={"text": "hi"})
    await bot.settled()
    found = await scrape(bot)
    expected = {
        "turns_total chat answered": 1,
        "turns_total chat model": 1,
        "turn_seconds_count chat": 2,
        "turn_seconds_bucket chat +Inf": 2,
        "tool_calls_total allow file_read": 1,
        "tool_calls_total deny other": 1,
        "tokens_total output scripted openai": 30,
        "channel_state telegram connected": 1,
        "channel_state telegram failed": 0,
        "inbox_waiting": 0,
        "outbox_messages failed": 0,
        "ready": 1,
    }
    assert {name: found.get(name) for name in expected} == expected
    assert not [name for name in found if "_created" in name]
    assert sys.platform != "linux" or found["process_resident_memory_bytes"] > 1 << 20

    assert await bot.db.write(audit.expire, float("inf"))
    await use(telegram, ("file_read", {"path": "."}))
    await bot.settled()
    found = await scrape(bot)
    assert (found["tool_calls_total allow file_read"], found["turns_total chat answered"]) == (2, 2)
    assert (await bot.http("GET", "/metrics", headers={}))[0] == 401


@given(st.lists(st.floats(0, 1000) | st.sampled_from(BUCKETS[:-1]), min_size=1))
def test_turns_fall_into_the_buckets_that_prometheus_would_put_them_in(times):
    counter, expected = TurnCounter(), Histogram("dovecote_turn_seconds", "", ["kind"], registry=None, buckets=BUCKETS)
    for seconds in times:
        counter.count({"kind": "chat", "outcome": "answered", "seconds": seconds})
        expected.labels("chat").observe(seconds)
    *_, found = Scrape({}, counter.durations).collect()
    assert found.samples == [one for one in expected.collect()[0].samples if not one.name.endswith("_created")]


async def test_json_logs_carry_the_id_of_their_turn(make, model):
    model.script = lambda _: Reply(status=401)
    bot = await make(log_format="json").spawn()
    _, answer = await bot.http("POST", "/api/messages", json={"text": "hi"})
    [line] = await until(lambda: [one for one in bot.log.read_text().splitlines() if "model failed" in one], "the log")
    assert json.loads(line).items() >= {"turn": answer["id"], "level": "warning"}.items()
