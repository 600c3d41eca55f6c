"""Asks the chat's model whether a new note replaces an old one, in ways that a small model can answer.

A changed word or example moves such a model's verdicts. Measure it with `python -m benchmarks.contradictions`.
"""

from typing import NamedTuple

from agent.asking import Models
from agent.models.contract import Message
from agent.models.size import is_small
from agent.turn import Turn
from agent.words import folded


class Question(NamedTuple):
    task: str
    examples: tuple[tuple[str, str, str], ...]  # an old note, a new one and the answer


# The two go wrong on different pairs. The first is misled by like wording, and the second by a like subject.
_AT_A_GLANCE = Question(
    "You keep notes on a person. Does the new note replace the old one, or add to it? Answer with one word.\n"
    "replace: the same thing has a new value, or has ended.\n"
    "add: it is about somebody or something else, or one can have both.",
    (
        ("sport: Plays tennis", "hobby: Took up rowing", "add"),
        ("flat: Rents a flat in Graz", "town: Moved to Linz", "replace"),
        ("uncle: My uncle lives in Ulm", "place: I now live in Gent", "add"),
        ("occupation: Cook at the Ritz", "post: Has a new post at the Savoy", "replace"),
        ("house: Lives in Turku", "school: Studies in Espoo", "add"),
        ("choir: Sings in a choir", "singing: Left the choir", "replace"),
        ("fear: Afraid of spiders", "fears: Afraid of heights", "add"),
        ("film: Best film is Alien", "top film: Best film is Heat", "replace"),
    ),
)
_BY_SUBJECT = Question(
    "You keep notes on a user. Say in English whose what each note gives. "
    'Then say "replace" if the very same thing has a new value or has ended, or else "both".',
    (
        ("sport: Plays tennis", "hobby: Took up rowing", "user's sport, user's sport, one can have many: both"),
        ("flat: Rents a flat in Graz", "town: Moved to Linz", "user's home, user's home, changed: replace"),
        ("uncle: My uncle lives in Ulm", "place: I now live in Gent", "uncle's home, user's home, not the same: both"),
        ("team: Team is Ajax", "club: Supports PSV these days", "user's team, user's team, changed: replace"),
        ("house: Lives in Turku", "school: Studies in Espoo", "user's home, user's school, not the same: both"),
        ("coro: Canto en un coro", "música: Dejé el coro", "user's choir, user's choir, ended: replace"),
        ("fear: Afraid of spiders", "fears: Afraid of heights", "user's fear, user's fear, one can have many: both"),
        (
            "bank: Banks with ING",
            "account: Opened an account at N26 instead",
            "user's bank, user's bank, changed: replace",
        ),
    ),
)
# A model's "replace" is believed only if it sees that these two both hold.
_BOTH_TRUE = "allergy: Is allergic to penicillin", "pollen: Is allergic to birch pollen"


async def adds_to(turn: Turn, models: Models, old: str, new: str) -> bool:
    return await _verdict(turn, models, _AT_A_GLANCE, old, new) == "add"


async def replaces(turn: Turn, models: Models, old: str, new: str) -> bool:
    return (
        await _verdict(turn, models, _AT_A_GLANCE, old, new) == "replace"
        and await adds_to(turn, models, *_BOTH_TRUE)
        and await _verdict(turn, models, _BY_SUBJECT, old, new) == "replace"
    )


async def _verdict(turn: Turn, models: Models, question: Question, old: str, new: str) -> str:
    """What the answer ends with, after any colon. All but the last message is fixed, so a server keeps it cached."""
    messages: list[Message] = [{"role": "system", "content": question.task}]
    for earlier, later, answer in question.examples:
        messages += [_pair(earlier, later), {"role": "assistant", "content": answer}]
    # A small model is seldom sure, so sampling would make its verdict a matter of luck. Large ones may refuse a 0.
    temperature = 0 if turn.model and is_small(turn.model) else None
    answer = await models.ask(turn.caller.person, [*messages, _pair(old, new)], turn.model, temperature)
    return folded(answer.rpartition(":")[2]).strip()


def _pair(old: str, new: str) -> Message:
    return {"role": "user", "content": f"Old: {old}\nNew: {new}"}
