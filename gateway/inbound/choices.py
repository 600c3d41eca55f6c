"""The choices under an answer. Pressing one starts a turn, as if the person had written its label."""

import time
from dataclasses import replace

from gateway.config.settings import Config
from gateway.core.roles import resolve_role
from messages.inbound import Inbound, Press
from messages.labels import Label
from messages.outbound import Button, Outbound
from messages.problems import Problem
from messages.text import escape_markdown
from storage import outbox
from storage.inbox import Entry
from storage.queues import Queues
from storage.verdicts import Verdict, close_question

PREFIX = "choice:"


def with_buttons(answer: Outbound, choices: list[str], turn: int, label: Label) -> Outbound:
    """Add the buttons to `answer`, the turn's first outgoing message. `label` is that of the turn which wrote them."""
    buttons = tuple(Button(choice, f"{PREFIX}{turn}:{place}") for place, choice in enumerate(choices))
    return replace(answer, buttons=buttons, options=answer.options | {"label": str(label.posted)})


def choose(config: Config, press: Press, queues: Queues) -> None:
    """The first press by an admitted person counts. Raises `Problem` for any other."""
    if press.sender.bot or not resolve_role(queues.connection, config, press)[1]:
        raise Problem("This bot is private.")
    key = f"turn {press.value.removeprefix(PREFIX).partition(':')[0]}.0"
    offer = next(reversed(outbox.parts(queues.connection, key)), None)
    button = offer and next((one for one in offer.message.buttons if one.value == press.value), None)
    if not (offer and button and offer.message.to.room == press.address.room):
        raise Problem("That choice is no longer open. Write your answer instead.")
    to = offer.message.to
    message = Inbound(
        offer.sent_id, to, press.sender, button.label, time.time(), press.direct,
        mentioned=True, parent=press.parent, linkable=bool(offer.sent_id),
    )  # fmt: skip
    # A model wrote these words, so they are never a command or an approval, and keep the origins of what it had read.
    label, agent = Label.parse(str(offer.message.options["label"])), config.agent_for(to, press.parent)
    if not queues.enter(Entry(f"choice {key}", "chat", str(to), message, agent=agent, label=label)):
        raise Problem("That was already answered.")
    if not config.capabilities_of(to.channel).own_client:  # such a client shows the choice itself
        close_question(queues, key, _chosen(button))


def _chosen(button: Button) -> Verdict:
    number = int(button.value.rpartition(":")[2]) + 1
    return Verdict(f"_Chosen: {escape_markdown(button.label)}_", f"Chosen: number {number}")
