"""Where a message goes."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote

OPERATOR = "web:operator"
MAX_CHAT, MAX_THREAD = 200, 300  # characters in an id
# A chat whose id has a slash is written like a URL, as in signal://ab%2Fcd. No other address starts with two slashes,
# so an id that merely holds "%2F" is never mistaken for one.
_FORM = re.compile(
    r"(?P<channel>[A-Za-z][\w-]*):"
    r"(?://(?=[^/]*%2[Ff])(?P<escaped>[^/\x00-\x1f]+)|(?!//)(?P<chat>[^/\x00-\x1f]*))"
    r"(?:/(?P<thread>[^\s\x00-\x1f]+))?"
)
_CONTROL = re.compile(r"[\x00-\x1f]")
_ROOM = re.compile(r"[^:/]*:(?://)?[^/]*")


@dataclass(frozen=True, slots=True)
class Address:
    """A chat on a channel, or a thread in that chat."""

    channel: str
    chat: str = ""
    thread: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        if found := _FORM.fullmatch(text.strip()):
            chat, thread = unquote(found["escaped"]) if found["escaped"] else found["chat"], found["thread"] or ""
            if len(chat) <= MAX_CHAT and len(thread) <= MAX_THREAD and not _CONTROL.search(chat):
                return cls(found["channel"].lower(), chat.strip(), thread)
        raise ValueError(f"{text!r} is not an address; write one like pushover:, telegram:123 or slack:C0OPS")

    @property
    def well_formed(self) -> bool:
        """Whether the address survives being written out and parsed again."""
        try:
            return self.parse(str(self)) == self
        except ValueError:
            return False

    @property
    def room(self) -> str:
        """The chat as a whole, whatever the thread."""
        if "/" in self.chat:
            return f"{self.channel}://{self.chat.replace('%', '%25').replace('/', '%2F')}"
        return f"{self.channel}:{self.chat}"

    def __str__(self) -> str:
        return f"{self.room}/{self.thread}" if self.thread else self.room


def room_of(conversation: str) -> str:
    """`Address.room` for the name of a conversation, which need not be an address."""
    return found[0] if (found := _ROOM.match(conversation)) else conversation
