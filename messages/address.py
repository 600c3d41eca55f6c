"""Where a message goes."""

import re
from dataclasses import dataclass
from typing import Self

OPERATOR = "web:operator"
_FORM = re.compile(r"([A-Za-z][\w-]*):([^/\x00-\x1f]{0,200})(?:/([^/\s\x00-\x1f]{1,100}))?")


@dataclass(frozen=True, slots=True)
class Address:
    channel: str
    chat: str = ""
    thread: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _FORM.fullmatch(text.strip())):
            raise ValueError(f"{text!r} is not an address; write one like pushover:, telegram:123 or slack:C0OPS")
        return cls(found[1].lower(), found[2].strip(), found[3] or "")

    @property
    def well_formed(self) -> bool:
        """Whether it is the same after being written and parsed."""
        return bool(_FORM.fullmatch(str(self))) and self.parse(str(self)) == self

    @property
    def room(self) -> str:
        """The chat as a whole, whatever the thread."""
        return f"{self.channel}:{self.chat}"

    def __str__(self) -> str:
        return f"{self.room}/{self.thread}" if self.thread else self.room
