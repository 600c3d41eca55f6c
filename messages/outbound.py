"""What leaves for a platform."""

from dataclasses import dataclass, field

from messages.address import Address


@dataclass(frozen=True, slots=True)
class Media:
    """A stored file that goes with a message."""

    id: str  # in the file store
    name: str
    mime: str = "application/octet-stream"
    size: int = 0
    voice: bool = False
    seconds: float = 0
    waveform: str = ""  # base64 of at most 256 loudness bytes


@dataclass(frozen=True, slots=True)
class Button:
    """A button under a message."""

    label: str
    value: str  # at most 64 bytes; comes back as `Press.value`


@dataclass(frozen=True, slots=True)
class Outbound:
    """A message to send, before it is split and put into its platform's markup."""

    to: Address
    text: str = ""  # Markdown
    literal: bool = False  # the text is not Markdown, and is shown as it is
    media: tuple[Media, ...] = ()
    buttons: tuple[Button, ...] = ()
    reply_to: str = ""  # the platform's id of the message this answers; the link is dropped if that is gone
    replaces: str = ""  # the platform's id of a bot message to edit; if that is gone, a new one is sent
    # Holds `priority` (-2 to 2; from 1 up it jumps the queue) and channel options such as title, sound or url.
    options: dict[str, str | int] = field(default_factory=dict)

    @property
    def priority(self) -> int:
        return int(self.options.get("priority", 0))
