"""The agent loop: ask the model, make its calls, and go round until it answers.

All progress is in the journal, so the same code starts a turn, resumes it after a crash and wakes it from waiting.
"""

from collections.abc import Awaitable, Callable
from itertools import takewhile
from typing import Protocol

from agent.approval import Approver
from agent.calls import await_discovery, make_open_calls
from agent.choosing.choice import Needs, choose_tools
from agent.compaction import fitted
from agent.dialogue import Dialogue, Journal
from agent.models.contract import Completion, Message, Model, ModelError, Overflow, Prompt, Stream, ToolList
from agent.models.size import is_small
from agent.models.tokens import estimate
from agent.prompt import for_provider
from agent.repeating import GIVE_UP, is_stuck
from agent.small_models import laid_out, led_through
from agent.system_prompt import system_prompt
from agent.tool import Effect
from agent.toolbox import Toolbox, Toolset

EMPTY = "The model gave an empty answer. Please try again."
CUT_SHORT = "\n\n_(The answer was cut short by the model's length limit or content filter.)_"
LAST_ROUND = "\n\n[You can make no more calls in this turn. Say what is done, and what is left to do.]"
OUT_OF_ROUNDS = "_(I reached my limit of steps for one message, so this may be unfinished.)_"
KEPT_FAILING = "_(The same step kept failing, so I stopped before I had finished. Try other words, or more detail.)_"


class TurnListener(Stream, Protocol):
    def keep(self) -> None:
        """Keep the text added so far, so that a later `restart` does not discard it."""

    def status(self, text: str) -> None: ...


class NullListener:
    def add(self, text: str) -> None: ...
    def restart(self) -> None: ...
    def keep(self) -> None: ...
    def status(self, text: str) -> None: ...


class FollowUps(Protocol):
    async def take(self, *, only_pieces: bool = False) -> bool:
        """Add to the journal what the person has written since, and say whether there was any.

        With `only_pieces`, only if it came in the same breath as their last message.
        """


async def converse(
    dialogue: Dialogue,
    model: Model,
    tools: Toolset,
    approver: Approver,
    listener: TurnListener | None = None,
    steer: Callable[[], Awaitable[None]] | None = None,
    follow_ups: FollowUps | None = None,
) -> str:
    """Run the loop, and return all the text that the model wrote. Raises `Parked`, `ModelError` or `Problem`.

    `steer` may add to the journal before each round.
    """
    turn, journal, listener = dialogue.turn, dialogue.journal, listener or NullListener()
    named = turn.settings.agents.get(turn.agent)
    max_rounds = (named and named.max_iterations) or turn.settings.agent.max_tool_rounds

    while True:
        if calls_open := journal.open_calls():
            await await_discovery(dialogue, tools)
        toolbox = Toolbox(turn, tools) if model.uses_tools or journal.rounds else None
        if toolbox and calls_open:
            await make_open_calls(dialogue, toolbox, approver, listener.status)
        if steer:
            await steer()
        if answer := _answer_of_a_tool(journal):
            dialogue.add({"role": "assistant", **answer})
            return _with_footnotes(journal.text, journal)
        stuck = is_small(model) and is_stuck(journal.messages)  # a large model tries again for a reason
        may_call, note = journal.rounds + 1 < max_rounds and not stuck, GIVE_UP if stuck else LAST_ROUND
        if follow_ups and (may_call or not journal.rounds):
            await follow_ups.take()
        if not may_call and journal.rounds and not journal.messages[-1]["content"].endswith(note):
            journal.messages[-1]["content"] += note
        completion = await _ask(dialogue, model, toolbox, may_call, listener)
        message = completion.message
        if follow_ups and may_call and await _is_overtaken(completion, toolbox, follow_ups):
            listener.restart()
            continue
        journal.rounds += 1
        if not (may_call and toolbox and message.get("tool_calls")):
            break
        if is_small(model):  # what it writes beside a call is mostly an invented result
            message["content"] = None
            listener.restart()
        dialogue.add(message)
        listener.keep()

    cut_off = KEPT_FAILING if stuck else OUT_OF_ROUNDS if not may_call and journal.rounds > 1 else ""
    return _finish(dialogue, completion, cut_off)


def offered_choices(journal: Journal) -> list[str]:
    """Those that a turn has ended with."""
    return list(journal.messages[-1].get("_choices", ())) if journal.messages else []


def _answer_of_a_tool(journal: Journal) -> Message | None:
    """Only from the round that has just ended, and not if a newer message has come since."""
    results = takewhile(lambda message: message["role"] == "tool", reversed(journal.messages))
    answers: list[Message] = [result.pop("_answer") for result in results if "_answer" in result]
    return answers[0] if answers else None


async def _is_overtaken(completion: Completion, toolbox: Toolbox | None, follow_ups: FollowUps) -> bool:
    """A round is asked again if it would act on words that may have been corrected, or answer half a thought."""
    if not (toolbox and (calls := completion.message.get("tool_calls"))):
        return await follow_ups.take(only_pieces=True)
    tools = (toolbox.meant(call["function"]["name"]) for call in calls)
    acts = any(tool and not (isinstance(tool.effect, Effect) and tool.effect.read_only) for tool in tools)
    return acts and await follow_ups.take()


def was_cut_off(journal: Journal) -> bool:
    """Whether a turn that has ended did so because its rounds ran out, or a call kept failing."""
    return "_cut_off" in journal.messages[-1]


def _finish(dialogue: Dialogue, completion: Completion, cut_off: str) -> str:
    journal, message = dialogue.journal, completion.message
    message.pop("tool_calls", None)
    text = (message.get("content") or "").strip()
    if cut_off:
        dialogue.add({"role": "assistant", "content": f"{text}\n\n{cut_off}".strip(), "_cut_off": True})
    elif text:
        dialogue.add(message)
    elif journal.replied or journal.text:
        dialogue.add({"role": "assistant", "content": "(Done.)", "_silent": True})
    else:
        raise ModelError("the answer was empty", EMPTY)
    return _with_footnotes(journal.text + (CUT_SHORT if completion.cut_short else ""), journal)


def _with_footnotes(answer: str, journal: Journal) -> str:
    """They stay out of the history, where a small model would take them for a part of every answer."""
    return "\n\n".join(filter(None, [answer, *(message.pop("_footnote", "") for message in journal.messages)]))


async def _ask(dialogue: Dialogue, model: Model, toolbox: Toolbox | None, may_call: bool, stream: Stream) -> Completion:
    journal, prices = dialogue.journal, dialogue.turn.settings.budget.credits
    later_round = prices.message / 2 if prices.round is None else prices.round
    needs, small = choose_tools(dialogue, toolbox) if toolbox else Needs(), is_small(model)
    system = {"role": "system", "content": system_prompt(dialogue, toolbox)}
    loaded = dialogue.state.loaded + journal.loaded
    tools = toolbox.listing(loaded, model.context_window, simply=small) if toolbox else ToolList()
    unlisted = toolbox.unlisted.keys() if toolbox else ()
    # A quarter of the window is left for the answer, and for the estimate's error.
    room = max(model.context_window * 3 // 4 - estimate([system, tools.json.decode()]), model.context_window // 4)
    overflows, is_chat = 0, dialogue.turn.kind == "chat"
    while True:
        messages = await fitted(dialogue, model, room)
        if small and tools:
            start = len(messages) - len(journal.messages)
            earlier, own = messages[:start], messages[start:]
            messages = laid_out(earlier, own, needs) if is_chat else [*earlier, *led_through(own, needs)]
        prompt = Prompt([system, *await for_provider(dialogue, messages)], tools, may_call, unlisted_tools=unlisted)
        try:
            completion = await dialogue.meter.complete(
                model, prompt, later_round if journal.rounds else prices.message, stream
            )
        except Overflow:
            if (overflows := overflows + 1) > 3:
                raise
            room = min(room, estimate(prompt.messages[1:])) // 2
            continue
        if completion.refused_pictures:
            dialogue.drop_pictures()
        return completion
