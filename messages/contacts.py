"""People and chats by name, and how a text mentions one: `[@Ada](slack:U123)` or `[#ops](slack:C123)`."""

import re
import unicodedata
from dataclasses import dataclass

from messages.address import Address
from messages.text import shorten

MAX_NAME = 60


@dataclass(frozen=True, slots=True)
class Contact:
    """A person or a chat that a message can be sent to by name."""

    address: Address  # its chat is the id of the person or the chat
    name: str
    is_chat: bool = False
    handle: str = ""  # a name that nobody else on the platform has, without its @
    full_name: str = ""  # where `name` is a nickname

    @property
    def mention(self) -> str:
        return mention(f"{'#' if self.is_chat else '@'}{self.name or self.handle}", self.address)

    def answers_to(self, typed: str) -> bool:
        """Whether `typed` is its handle, or whole words of one of its names. A leading # means a chat."""
        if typed.startswith("#") and not self.is_chat:
            return False
        wanted = _words(typed)
        named = bool(wanted) and any(wanted <= _words(name) for name in (self.name, self.full_name))
        return named or self.has_handle(typed)

    def has_handle(self, typed: str) -> bool:
        return bool(self.handle) and typed.lstrip("@#").casefold() == self.handle.casefold()


def mention(name: str, address: Address) -> str:
    """Write a mention. Anyone can choose any name, so characters that could forge another link are removed."""
    return f"[{plain_name(name)}]({address})"


def has_mention(markdown: str, channel: str) -> bool:
    """A quick check that does not parse the text."""
    return f"]({channel}:" in markdown


def plain_name(name: str) -> str:
    return shorten(" ".join(re.sub(r"[][()<>`*\\]", " ", name).split()), MAX_NAME)


def _words(name: str) -> set[str]:
    """The words of a name, without letter case or accents."""
    letters = (one for one in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(one))
    return set(re.findall(r"[^\W_]+", "".join(letters)))
