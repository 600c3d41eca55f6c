"""Asks the chat's model whether a new note replaces an old one, in ways that a small model can answer.

A changed word or example moves such a model's verdicts. Measure it with `python -m benchmarks.contradictions`.
"""

from functools import partial
from typing import NamedTuple

from agent.asking import Models
from agent.models.contract import Message
from agent.turn import Turn
from agent.words import folded


class Question(NamedTuple):
    task: str
    examples: tuple[tuple[str, str], ...]  # what is asked, and the answer


def _pair(old: str, new: str) -> str:
    return f"Old: {_bare(old)}\nNew: {_bare(new)}"


def _bare(note: str) -> str:
    """As the examples are written. A full stop on one of two notes is enough to change a verdict."""
    return note.rstrip(".。 ")


_TENNIS = _pair("sport: Plays tennis", "hobby: Took up rowing")
_MOVE = _pair("flat: Rents a flat in Graz", "town: Moved to Linz")
_FEARS = _pair("fear: Afraid of spiders", "fears: Afraid of heights")

# No one question is enough. This one knows what a person can have several of, but not whose or what a note is.
_ONE_OR_MANY = Question(
    "You keep notes on a person. Does the new note replace the old one, or add to it? Answer with one word.\n"
    "replace: the same thing has a new value, or has ended.\n"
    "add: it is about somebody or something else, or one can have both.",
    (
        (_TENNIS, "add"),
        (_MOVE, "replace"),
        (_pair("illness: Has hay fever", "health: Now has eczema"), "add"),
        (_pair("occupation: Cook at the Ritz", "post: Has a new post at the Savoy"), "replace"),
        (_pair("choir: Sings in a choir", "singing: Left the choir"), "replace"),
        (_FEARS, "add"),
        (_pair("film: Best film is Alien", "top film: Best film is Heat"), "replace"),
    ),
)
# Asked of each note alone. Shown both, a model copies its first answer.
_ABOUT_WHOM = Question(
    "Whom is the note about? Answer with one English word: user, or the other person.",
    (
        ("town: Moved to Linz", "user"),
        ("uncle: My uncle lives in Ulm", "uncle"),
        ("coro: Canto en un coro", "user"),
        ("Arbeit: Meine Tochter ist Köchin", "daughter"),
        ("landlord: Rents from Acme now", "user"),
        ("news: Eva has left Ulm", "Eva"),
        ("rent: The rent is 700", "user"),
    ),
)
_SAME_THING = Question(
    "You keep notes on a user. Say in English whose what each note gives. "
    'Then say "replace" if the very same thing has a new value or has ended, or else "both".',
    (
        (_TENNIS, "user's sport, user's sport, one can have many: both"),
        (_MOVE, "user's home, user's home, changed: replace"),
        (
            _pair("uncle: My uncle lives in Ulm", "place: I now live in Gent"),
            "uncle's home, user's home, not the same: both",
        ),
        (_pair("team: Team is Ajax", "club: Supports PSV these days"), "user's team, user's team, changed: replace"),
        (_pair("house: Lives in Turku", "school: Studies in Espoo"), "user's home, user's school, not the same: both"),
        (_pair("coro: Canto en un coro", "música: Dejé el coro"), "user's choir, user's choir, ended: replace"),
        (_FEARS, "user's fear, user's fear, one can have many: both"),
        (
            _pair("bank: Banks with ING", "account: Opened an account at N26 instead"),
            "user's bank, user's bank, changed: replace",
        ),
    ),
)
# A model's "replace" is believed only if it sees that these two both hold.
_BOTH_TRUE = "allergy: Is allergic to penicillin", "pollen: Is allergic to birch pollen"


async def adds_to(turn: Turn, models: Models, old: str, new: str) -> bool:
    return await _answer(turn, models, _ONE_OR_MANY, _pair(old, new)) == "add"


async def replaces(turn: Turn, models: Models, old: str, new: str) -> bool:
    answer = partial(_answer, turn, models)
    return (
        await answer(_ONE_OR_MANY, _pair(old, new)) == "replace"
        and await adds_to(turn, models, *_BOTH_TRUE)
        and await answer(_ABOUT_WHOM, _bare(old)) == await answer(_ABOUT_WHOM, _bare(new))
        and await answer(_SAME_THING, _pair(old, new)) == "replace"
    )


async def _answer(turn: Turn, models: Models, question: Question, asked: str) -> str:
    """What the answer ends with, after any colon. All but the last message is fixed, so a server keeps it cached."""
    messages: list[Message] = [{"role": "system", "content": question.task}]
    for example, answer in question.examples:
        messages += [{"role": "user", "content": example}, {"role": "assistant", "content": answer}]
    messages.append({"role": "user", "content": asked})
    # A small model is seldom sure, so sampling would make its verdict a matter of luck. Large ones may refuse a 0.
    temperature = 0 if turn.has_small_model else None
    answer = await models.ask(turn.caller.person, messages, turn.model, temperature)
    return folded(answer.rpartition(":")[2]).strip()
