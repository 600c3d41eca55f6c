"""What arrives from a platform, in a form that is the same for all of them."""

from dataclasses import dataclass
from typing import Literal

from messages.address import Address

PASTE = "paste"


@dataclass(frozen=True, slots=True)
class Sender:
    """The account that wrote a message, as its platform describes it."""

    id: str
    name: str = ""
    bot: bool = False
    guest: bool = False  # a guest or an outsider, whom no chat or group admits
    groups: tuple[str, ...] = ()  # ids of their user groups or roles
    language: str = ""
    timezone: str = ""
    handle: str = ""  # without its @, on a platform whose mentions name people by it and give no id


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file that stays on the platform until its sender is admitted and the turn begins."""

    ref: str  # whatever the channel needs to download it, hours later too
    name: str
    mime: str = "application/octet-stream"
    size: int = 0
    voice: bool = False
    forwarded: bool = False
    inline: bool = False  # part of the text's layout, as a logo in a signature is


@dataclass(frozen=True, slots=True)
class Quote:
    """Text that came with a message but that its sender did not write."""

    kind: Literal["reply", "forward", "thread"]
    author: str
    text: str
    own: bool = False  # the bot wrote it
    id: str = ""  # the platform's id of the quoted message, if it is known


CUT = Quote("thread", "(cut)", "More messages stood here.")
"""Stands in a thread's quotes where some are left out."""


@dataclass(frozen=True, slots=True)
class Inbound:
    """A message that arrived, in the same form from every platform."""

    id: str  # unique within its chat, and the same on every redelivery
    address: Address  # where the reply belongs
    sender: Sender
    text: str  # without the bot's own mention; hidden links and other mentions written out as Markdown
    sent_at: float
    direct: bool = True
    mentioned: bool = False  # names the bot, or replies to it
    names_others: bool = False  # names or replies to somebody else
    threaded: bool = False  # written inside a thread that already existed
    parent: str = ""  # the chat that holds this one, where threads are chats of their own
    bundle: str = ""  # set if more pieces may follow: an album's id, or PASTE for text at the client's limit
    linkable: bool = True  # a reply can link to it, which is not so for a native slash command
    attachments: tuple[Attachment, ...] = ()
    quotes: tuple[Quote, ...] = ()
    edited_at: float = 0  # not 0: this is the new wording of the message that has this id
    account: str = ""  # the bot account that received it; the gateway fills this in
    unreadable: str = ""  # why the channel could not take it: no turn runs, and an admitted sender is sent this text
    signature: str = ""  # the end of `text`, if that only signs it; commands and typed answers are read without it

    @property
    def unsigned_text(self) -> str:
        return self.text.removesuffix(self.signature).strip()

    @property
    def has_files(self) -> bool:
        """Whether anything is attached that is not part of the layout."""
        return not all(one.inline for one in self.attachments)

    @property
    def person(self) -> str:
        return f"{self.address.channel}:{self.sender.id}"

    def continues(self, bundle: str, sent_at: float) -> bool:
        """Whether this message is the next piece of its sender's album or long paste."""
        return bool(bundle) and (bundle == self.bundle != PASTE or (bundle == PASTE and self.sent_at - sent_at <= 3))


@dataclass(frozen=True, slots=True)
class Press:
    """Somebody pressed one of the bot's buttons."""

    address: Address
    sender: Sender
    value: str
    direct: bool = True
    parent: str = ""
    message_id: str = ""  # where a press comes as a message and has no answer of its own; a refusal replies to it

    @property
    def person(self) -> str:
        return f"{self.address.channel}:{self.sender.id}"


@dataclass(frozen=True, slots=True)
class Membership:
    """Whether the sender of an earlier message is still in the chat, and in which groups."""

    in_chat: bool
    groups: tuple[str, ...] = ()  # as in `Sender`
