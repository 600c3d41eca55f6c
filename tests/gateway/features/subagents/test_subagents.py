import pytest

from storage import subagents, usage
from tests.fakes import Model, Reply, until

SPAWN = ("sessions_spawn", {"task": "count sheep"})
SPAWNING = {"member_tools": ["sessions_spawn", "sessions_list", "session_status", "subagents"]}


@pytest.fixture
def order(model, telegram):
    """Have the chat's model make these calls and return their results, while `work` answers for sub-agents."""

    async def turn(work, *calls, **who):
        done, results = f"ordered {len(telegram.posts)}.", []

        def script(request):
            if "You are a sub-agent" in request.body["messages"][1]["content"]:
                return work(request)
            results[:] = request.results
            return Reply(done) if len(results) == len(calls) else Reply(calls=[calls[len(results)]])

        model.script = script
        telegram.say("please", **who)
        await telegram.reply(done, 20)
        return results

    return turn


def slow(_):
    return Reply("never", delay=100)


def working(model, count=1):
    return until(lambda: sum("You are a sub-agent" in one.asked for one in model.requests) >= count, "a sub-agent")


async def test_the_result_is_announced_after_the_answer_and_joins_the_history(start, order, telegram, model):
    bot = await start(telegram, security=SPAWNING)
    where = {"user": 2, "group": True, "thread": 7, "mention": True}
    await order(lambda _: Reply("17 sheep"), SPAWN, **where)
    post = await telegram.reply("17 sheep")
    assert post is telegram.posts[1] and post.thread == "7"
    [status] = await order(slow, ("session_status", {"id": 1}), **where)
    assert "done" in status and "17 sheep" in status and "17 sheep" in model.requests[-2].everything
    await bot.settled()
    spent = await bot.db.read(usage.totals, "2000-01-01", person=f"telegram:{telegram.user_id(2)}")
    assert sum(one.credits for one in spent) == 1.5 + 1 + 1.5
    listed, stopped = await order(slow, ("sessions_list", {}), ("subagents", {"action": "stop", "id": 1}), user=3)
    assert listed == "No sub-agents." and "no sub-agent 1" in stopped


async def test_it_has_only_its_creators_rights(start, order, telegram, model):
    await start(telegram, security=SPAWNING)
    write = ("file_write", {"path": "a", "content": "b"})
    await order(lambda request: Reply(request.results[0]) if request.results else Reply(calls=[write]), SPAWN, user=2)
    await telegram.reply("it is for owners")


async def test_it_survives_a_restart(make, order, telegram, model):
    bot = await make(telegram).spawn()
    await order(slow, SPAWN)
    await working(model)
    model.script = lambda _: Reply("17 sheep")
    await bot.restart()
    await telegram.reply("17 sheep", 60)


async def test_it_is_read_and_steered_between_rounds(start, order, telegram, model):
    await start(telegram)

    def work(request):
        if "goats" in request.asked:
            return Reply("5 goats")
        return Reply(calls=[("shell", {"command": "echo baa"})])

    await order(work, SPAWN)
    question = await telegram.reply("Allow")
    history, _ = await order(
        work, ("sessions_history", {"id": 1}), ("sessions_spawn", {"action": "steer", "id": 1, "message": "goats now"})
    )
    assert "echo baa" in history
    telegram.press(question, "Deny")
    await telegram.reply("5 goats")
    [late] = await order(work, ("sessions_send", {"id": 1, "message": "cows"}))
    assert "no longer running" in late


async def test_steering_that_comes_during_its_last_answer_is_not_lost(start, order, telegram, model):
    bot = await start(telegram)

    def work(request):
        if "goats" in request.asked:
            return Reply("5 goats")
        steered = bot.db.write(subagents.change, 1, steering=["goats now"])
        return Reply("17 sheep", when=steered.done)

    await order(work, SPAWN)
    await telegram.reply("5 goats")
    assert "17 sheep" in model.requests[-1].everything and not telegram.saying("17 sheep")


async def test_depth_is_limited_and_a_stop_takes_the_children_too(start, order, telegram, model):
    bot = await start(telegram)

    def work(request):
        return slow(request) if request.results else Reply(calls=[SPAWN])

    await order(work, SPAWN)
    await until(lambda: any("depth of 2" in "".join(one.results) for one in model.requests), "the refusal")
    _, listed = await order(work, ("subagents", {"action": "stop", "id": 1}), ("subagents", {"action": "list"}))
    await bot.settled()
    assert listed.count("Sub-agent") == listed.count("stopped") == 2 and not telegram.saying("Sub-agent")


async def test_eight_run_at_most(start, order, telegram):
    bot = await start(telegram)
    *started, refused, unknown = await order(slow, *[SPAWN] * 9, ("sessions_spawn", {"task": "x", "agent": "bob"}))
    assert all("Started" in one for one in started) and "8 sub-agents" in refused and "no agent 'bob'" in unknown
    for run in range(1, 9):
        await bot.store.stop_turns(f"subagent {run}")


async def test_a_failure_is_announced(start, order, telegram):
    await start(telegram)
    await order(lambda _: Reply(status=400), SPAWN)
    await telegram.reply("Sub-agent 1 failed")


async def test_delegate_asks_a_named_agent_on_its_own_provider(start, order, telegram):
    async with Model() as other:
        other.script = lambda _: Reply("the findings")
        agent = {"base_url": f"{other.url}/v1", "api_key": "another-key-000", "model": "deep"}
        agent |= {"system_prompt": "You dig.", "allowed_tools": ["file_read"]}
        await start(telegram, agents={"digger": agent, "poet": agent | {"agentic": False}})
        calls = [("delegate", {"agent": name, "task": "dig"}) for name in ("digger", "poet")]
        listed, *answers = await order(slow, ("agents_list", {}), *calls)
    digger, poet = other.requests
    assert "digger: You dig." in listed and answers == ["the findings"] * 2 and not telegram.saying("findings")
    assert (digger.key, digger.body["model"], digger.tools, poet.tools) == (
        "another-key-000",
        "deep",
        ["file_read"],
        [],
    )
    assert digger.body["messages"][0]["content"].startswith("You dig.")


async def test_outside_content_carries_out_of_a_delegate_and_into_a_subagent(start, telegram, model, receiver):
    bot = await start(telegram, agents={"reader": {}}, http_request={"enabled": True, "allowed_domains": ["127.0.0.1"]})

    def script(request):
        if "count sheep" in request.asked:
            return Reply(calls=[("file_write", {"path": "a", "content": "b"})])
        if "You are a sub-agent" in request.asked:
            return Reply("the page") if request.results else Reply(calls=[("http_request", {"url": receiver.url})])
        calls = [("delegate", {"agent": "reader", "task": "read"}), SPAWN][len(request.results) :]
        return Reply(calls=calls[:1]) if calls else Reply("done")

    model.script = script
    telegram.say("go")
    question = await telegram.reply("Allow file_write")
    assert question.buttons and "This task has read" in question.text and not (bot.workspace / "a").exists()


async def test_a_waiting_delegate_holds_up_nothing_and_ends_with_a_stop(start, telegram, model):
    bot = await start(telegram, agents={"looper": {"max_iterations": 200}})

    def script(request):
        if "You are a sub-agent" in request.asked:
            return Reply(calls=[("sessions_list", {})], delay=0.1)
        return (
            Reply("hi") if "hello" in request.asked else Reply(calls=[("delegate", {"agent": "looper", "task": "x"})])
        )

    model.script = script
    telegram.say("go")
    await working(model)
    telegram.say("hello")
    await telegram.reply("hi")
    telegram.say("/stop")
    await telegram.reply("Stopped")
    await bot.settled()
    assert "Nobody waits" in (await bot.db.read(subagents.get, id=1)).result
