"""An event's turn. However it ends, and however long it takes, the event reaches its destinations."""

import time
from functools import partial

from agent.prompt import stamp
from agent.silence import without_silence
from agent.tool import Parked
from gateway.features.alerts.plans import Plan
from gateway.features.alerts.posts import Posts, post_unanswered
from gateway.turns.context import Failure, TurnContext, TurnResult
from messages.address import Address
from messages.problems import Problem
from messages.secrets import redact
from storage import events, lock_names
from storage.locking import Holding
from storage.queues import Queues


async def answer(context: TurnContext) -> TurnResult:
    dialogue, turn, event = context.dialogue, context.turn, context.entry.data["event"]
    row = await context.store.db.read(events.get, event)
    if not (row and (hook := context.config.hooks.get(row.hook))):
        raise Problem("The hook has been removed from the config.")
    plan = Plan.parse(row.plan)
    if first := next(iter(plan.deliver_to or hook.deliver_to), None):
        turn.address = Address.parse(first)  # where its tools send by default
    if not dialogue.journal.messages:
        times = f"{stamp(row.at, turn.caller.timezone)}; it is now {stamp(time.time(), turn.caller.timezone)}"
        said = f"[{times}] The webhook {row.hook} received this event. {hook.prompt}"
        body = dialogue.outside(plan.plain, f"webhook {row.hook}", f"hook {row.hook}")
        dialogue.journal.words = hook.prompt
        dialogue.add_incoming({"role": "user", "content": f"{said}\n\n{body}", "_text": ""})
    try:
        text = without_silence(redact(await context.runtime.converse(dialogue)))
    except Parked:
        why = "the model's turn is waiting for an approval or a sub-agent"
        await context.store.transact(partial(post_unanswered, context.config, event, why), retry=True)
        raise
    return TurnResult(text, also=Holding(partial(_end, context, text, None), lock_names.hook(row.hook)))


async def give_up(context: TurnContext, failure: Failure) -> TurnResult:
    return TurnResult(failure.notice, also=partial(_end, context, failure.notice, failure))


def _end(context: TurnContext, reply: str, failure: Failure | None, queues: Queues) -> None:
    event = context.entry.data["event"]
    if not (row := events.get(queues.connection, event)):
        return
    posts = Posts(context.config, queues)
    if failure:
        posts.post_unanswered(event, f"the model gave no answer. {reply.removesuffix(' Please try again.')}")
    else:
        posts.post_answer(event, reply)
    events.change(queues.connection, event, state="unanswered" if failure else "answered")
    if (hook := context.config.hooks.get(row.hook)) and hook.callback_url:
        posts.call_back(row.hook, event, Plan.parse(row.plan), reply, failed=bool(failure))
