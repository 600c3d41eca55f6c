"""What is to become of one event: its words, and where they go."""

from collections.abc import Iterable
from dataclasses import dataclass

from gateway.config.hooks import Escalation
from gateway.features.alerts.quoting import as_text
from messages.address import Address
from messages.markdown import plain_text
from messages.outbound import Outbound
from messages.text import shorten
from storage.schema import as_json, from_json

PUSH_CHARACTERS = 900  # fits one push, since a longer text would ring several times


@dataclass(frozen=True, slots=True)
class Step:
    """One escalation."""

    after_secs: float  # since the alert opened
    deliver_to: tuple[str, ...]
    priority: int | None = None


def steps_of(escalate: Iterable[Escalation]) -> tuple[Step, ...]:
    return tuple(Step(one.after_secs, tuple(dict.fromkeys(one.deliver_to)), one.priority) for one in escalate)


@dataclass(frozen=True, slots=True)
class Plan:
    """What a hook's settings and rules make of one event."""

    text: str  # for the model, a callback and a caller who waits
    markdown: str  # the same for a chat
    title: str = ""
    url: str = ""
    deliver_to: tuple[str, ...] = ()
    priority: int = 0
    drop: bool = False
    agent: bool = False
    rule: int | None = None
    faults: tuple[str, ...] = ()  # why a rule or a template was skipped
    conversation: str = ""
    dedupe: str | None = None
    alert: str | None = None
    resolved: bool = False
    escalate: tuple[Step, ...] = ()
    followed: int | None = None  # the number under which people acknowledge it

    def __str__(self) -> str:
        return as_json(Plan, self)

    @staticmethod
    def parse(text: str) -> "Plan":
        return from_json(Plan, text)

    @property
    def urgent(self) -> bool:
        return self.priority > 0

    @property
    def heading(self) -> str:
        return shorten(self.title or " ".join(self.text[:1000].split()), 120)

    @property
    def plain(self) -> str:
        return f"{self.title}\n{self.text}".strip()

    def message(self, address: str, answer: str = "", note: str = "", *, push: bool = False) -> Outbound:
        """The message for one address: the model's answer, or else the event's own text.

        A `push` is short and plain.
        """
        to, notes = Address.parse(address), "\n".join(f"({one})" for one in (note, *self.faults) if one)
        options: dict[str, str | int] = {"priority": self.priority} if self.priority else {}
        if push:
            options |= {name: value for name, value in (("title", self.title), ("url", self.url)) if value}
            words = (
                plain_text(answer[: 10 * PUSH_CHARACTERS] or self.markdown).removesuffix(self.url).strip() or self.title
            )
            text = shorten(words, max(PUSH_CHARACTERS - len(notes), 300))
            return Outbound(to, shorten(f"{text}\n{notes}".strip(), PUSH_CHARACTERS + 1), True, options=options)
        text = "\n".join(filter(None, [self.title and f"**{as_text(self.title)}**", answer or self.markdown]))
        return Outbound(to, f"{text}\n\n{as_text(notes)}".strip(), options=options)
